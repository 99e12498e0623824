const char *key = KEY, *folder = FOLDER;
