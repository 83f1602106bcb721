sources += files('check.c', 'format.c', 'pattern.c', 'shape.c', 'skimmer.c')
