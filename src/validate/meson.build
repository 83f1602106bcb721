subdir('instruction')
