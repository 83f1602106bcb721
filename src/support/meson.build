sources += files('codes.c', 'diagnostics.c', 'memory.c', 'output.c', 'spelling.c', 'status.c')
subdir('print')
