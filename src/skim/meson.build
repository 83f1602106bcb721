sources += files('check.c', 'format.c', 'labels.c', 'pattern.c', 'shape.c', 'skimmer.c')
