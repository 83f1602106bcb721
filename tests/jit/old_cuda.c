/* A driver from before the calls that libptx needs. */
unsigned cuInit(unsigned flags);

unsigned cuInit(unsigned flags) {
    return flags;
}
