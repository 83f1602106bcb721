sources += files('json.c', 'print.c', 'sarif.c', 'text.c', 'unicode.c')
