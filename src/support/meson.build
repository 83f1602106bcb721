sources += files('codes.c', 'diagnostics.c', 'memory.c', 'output.c', 'phrase.c', 'spelling.c', 'status.c')
subdir('print')
