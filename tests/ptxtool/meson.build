foreach name : ['check', 'run', 'corpus', 'cuda', 'files', 'inspect', 'usage']
  script_tests += [['ptxtool', 'ptxtool/test_@0@.py'.format(name)]]
endforeach
