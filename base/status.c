#include <gamewire/base.h>

#define NAME_CASE(name, number, text) \
    case name:                        \
        return #name;
#define TEXT_CASE(name, number, text) \
    case name:                        \
        return text;

const char *gw_status_name(gw_status status)
{
    switch (status) {
        GW_STATUS_TABLE(NAME_CASE)
    }
    return "GW_ERROR_UNKNOWN";
}

const char *gw_status_text(gw_status status)
{
    switch (status) {
        GW_STATUS_TABLE(TEXT_CASE)
    }
    return "an unknown error";
}

const char *gw_version(void)
{
    return GAMEWIRE_VERSION;
}
