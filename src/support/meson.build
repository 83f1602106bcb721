sources += files('codes.c', 'diagnostics.c', 'memory.c', 'misuse.c', 'output.c', 'phrase.c', 'platform.c', 'spelling.c', 'status.c')
subdir('print')
