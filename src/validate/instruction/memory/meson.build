sources += files('fraction.c')
