# The headers have plain comments. This makes them Doxygen's, and escapes what it would take as markup.
/\/\*|^ *\*/ {
    h
    s/^(.*\/\*|( *\*)).*/\1/
    x
    s/^(.*\/\*|( *\*))//
    s/[\\@<>%#]/\\&/g
    H
    x
    s/\n//
}
1s|^/\*|/** @file\n * |
/^\/\* ---- /b
s|^( *)/\* |\1/** |
s|([;,] +)/\* |\1/**< |
