sources += files('scale_selectors.c')
