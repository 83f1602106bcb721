sources += files('emit.c', 'header.c', 'keep.c', 'link.c', 'resolve.c')
