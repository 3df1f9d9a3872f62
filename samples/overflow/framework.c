int framework_version(void);

int framework_version(void)
{
    return 2;
}
