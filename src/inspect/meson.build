sources += files('bindings.c', 'checksum.c', 'extract.c', 'identifier.c', 'listing.c')
sources += files('explain/example.c', 'explain/explain.c', 'explain/form.c')
