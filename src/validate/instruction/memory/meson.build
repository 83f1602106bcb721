sources += files('fraction.c', 'lone_scope.c', 'stray_sampler.c')
