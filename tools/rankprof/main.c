/* The rankprof command. */
int main(void)
{
    return 2;
}
