sources += files('variable_space.c')
