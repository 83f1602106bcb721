sources += files('bindings.c', 'checksum.c', 'identifier.c', 'listing.c', 'shared.c')
