# What ptxtool and the stand-in driver share.
tool_common = files('names.c', 'platform.c', 'show.c')
