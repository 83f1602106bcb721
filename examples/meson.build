example_support = declare_dependency(
  link_with: static_library('example', 'example.c', dependencies: libptx_dep),
  dependencies: libptx_dep,
)

examples = {
  'saxpy': executable('saxpy', 'saxpy.c', dependencies: libptx_dep),
  'exprc': executable(
    'exprc',
    files('exprc/compile.c', 'exprc/evaluate.c', 'exprc/main.c', 'exprc/parse.c'),
    dependencies: [example_support, cc.find_library('m', required: false)],
  ),
}
foreach name : ['calls', 'directive_scan', 'hopper_gemm', 'instrument', 'tiled_gemm']
  examples += {name: executable(name, name + '.c', dependencies: example_support)}
endforeach
