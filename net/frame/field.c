// Finding and writing one field.
#include "net/frame/layout.h"
#include "net/frame/text.h"

const gwi_field *gwi_format_find(const gwi_format *format, const char *name)
{
    for (size_t i = 0; name && i < format->count + (format->text ? 1U : 0U); i++)
        if (gwi_text_is(gwi_text(name), format->fields[i].name))
            return &format->fields[i];
    return NULL;
}

void gwi_field_write(const gwi_field *field, uint64_t value, uint8_t *to)
{
    if (field->type == GWI_VARINT)
        gw_write_varint(&(gw_writer){.data = to, .capacity = GWI_VARINT_LIMIT + 1}, value);
    else
        gwi_field_write_fixed(field, value, to);
}
