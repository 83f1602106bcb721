sources += files('fragments.c', 'scale_selectors.c')
