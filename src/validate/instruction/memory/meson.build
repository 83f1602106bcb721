sources += files('fraction.c', 'stray_sampler.c')
