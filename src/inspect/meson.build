sources += files('bindings.c', 'checksum.c', 'extract.c', 'identifier.c', 'listing.c')
