sources += files('json.c', 'print.c', 'sarif.c', 'tally.c', 'text.c', 'unicode.c')
