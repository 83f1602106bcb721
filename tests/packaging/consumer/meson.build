project('consumer', 'c', 'cpp', default_options: ['c_std=c11', 'cpp_std=c++11'])

libptx = dependency('libptx', default_options: ['default_library=static'])
executable('from_c', 'main.c', dependencies: libptx)
executable('from_cpp', 'main.cpp', dependencies: libptx)
