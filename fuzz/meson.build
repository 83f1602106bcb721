# fuzz/run links these with libFuzzer. Any other build only compiles them, so that they stay right.
foreach name : ['text', 'builder', 'execute']
  if '-fsanitize=fuzzer-no-link' in get_option('c_args')
    executable(name, name + '.c', dependencies: libptx_dep, link_args: '-fsanitize=fuzzer')
  else
    static_library(name, name + '.c', dependencies: libptx_dep)
  endif
endforeach
