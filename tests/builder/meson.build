rebuild = executable('rebuild', 'rebuild.c', dependencies: libptx_dep)
