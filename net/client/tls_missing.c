#include "base/error.h"
#include <gamewire/net.h>

gw_tls *gw_tls_create_sized(size_t desc_size, const gw_tls_desc *desc, gw_error *error)
{
    (void)desc_size;
    (void)desc;
    gwi_error_set(error, GW_ERROR_UNSUPPORTED, "TLS needs OpenSSL, and this gamewire was built without it");
    return NULL;
}

void gw_tls_release(gw_tls *tls)
{
    (void)tls;
}
