#include "net/frame/checksum.h"

#ifdef GAMEWIRE_HAVE_OPENSSL
#include <openssl/hmac.h>

static const bool has_hmac = true;

static bool hmac_sha256(const gw_layout *layout, const uint8_t *bytes, size_t size, uint8_t *digest)
{
    return HMAC(EVP_sha256(), layout->key, (int)layout->desc.key_size, bytes, size, digest, NULL) != NULL;
}
#else
static const bool has_hmac = false;
#define hmac_sha256(...) false
#endif

enum {
    SHA256_SIZE = 32
};

const char *gwi_checksum_problem(const gw_layout *layout, const gwi_field *field)
{
    if (field->type == GWI_VARINT)
        return "a checksum needs a fixed width, such as u32le";
    if (field->algorithm == GWI_HMAC_SHA256)
        return !has_hmac                    ? "hmac_sha256 needs a gamewire that was built with OpenSSL"
               : !layout->desc.key          ? "hmac_sha256 needs a key: gw_layout_desc.key, or --hmac-key"
               : field->width > SHA256_SIZE ? "hmac_sha256 gives 32 bytes; use bytes32 or fewer"
                                            : NULL;
    if (field->type == GWI_BYTES)
        return field->registered.digest ? NULL : "this checksum is a number, so give it a type such as u32le";
    bool is_number = field->algorithm != GWI_REGISTERED || field->registered.number;
    return is_number ? NULL : "this checksum has no `number` function, so give it a type such as bytes16";
}

gw_status gwi_checksum_write(const gw_layout *layout, const gwi_field *field, const uint8_t *bytes, size_t size,
                             uint32_t command, uint8_t *to)
{
    if (field->algorithm == GWI_HMAC_SHA256) {
        uint8_t digest[SHA256_SIZE] = {0};
        if (!hmac_sha256(layout, bytes, size, digest))
            return GW_ERROR_MEMORY;
        // Bytes are cut as RFC 2104 says; an integer keeps the low bits, like every other checksum.
        gw_reader last = gw_reader_of(digest + SHA256_SIZE - 8, 8);
        if (field->type == GWI_BYTES)
            memcpy(to, digest, field->width);
        else
            gwi_field_write(field, gw_read_u64be(&last), to);
    } else if (field->algorithm != GWI_REGISTERED) {
        gwi_field_write(field, gwi_checksum_built_in(field->algorithm, bytes, size, command), to);
    } else if (field->type == GWI_BYTES) {
        field->registered.digest(bytes, size, to, field->width, layout->desc.user);
    } else {
        gwi_field_write(field, field->registered.number(bytes, size, command, layout->desc.user), to);
    }
    return GW_OK;
}
