sources += files('check.c', 'format.c', 'shape.c')
