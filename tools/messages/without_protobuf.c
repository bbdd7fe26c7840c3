// Stands in for schema.cpp. No schema ever opens, so nothing calls the rest.
#include "tools/messages/schema.h"

static gw_status refuse(gw_error *error)
{
    return gw_error_set(error, GW_ERROR_UNSUPPORTED,
                        "--proto needs a gamewire that was built with libprotobuf and a C++ compiler; install them "
                        "(libprotoc-dev and g++ on Debian) and build again. --names works without them");
}

// NOLINTBEGIN(readability-non-const-parameter)
schema *schema_open(const char *const *files, size_t file_count, const char *const *folders, size_t folder_count,
                    gw_error *error)
{
    (void)files, (void)file_count, (void)folders, (void)folder_count, (void)refuse(error);
    return NULL;
}

void schema_close(schema *types)
{
    (void)types;
}

const schema_message *schema_messages(const schema *types, size_t *count)
{
    (void)types, (void)count;
    return NULL;
}

const schema_member *schema_enum(schema *types, const char *name, size_t *count, gw_error *error)
{
    (void)types, (void)name, (void)count, (void)refuse(error);
    return NULL;
}
// NOLINTEND(readability-non-const-parameter)

gw_status schema_find_envelope(schema *types, const schema_message *message, const char *oneof, const char *id_field,
                               schema_envelope *envelope, gw_error *error)
{
    (void)types, (void)message, (void)oneof, (void)id_field, (void)envelope;
    return refuse(error);
}

gw_status schema_from_json(const schema_body *kind, gw_text json, gw_writer *body, gw_error *error)
{
    (void)kind, (void)json, (void)body;
    return refuse(error);
}

gw_status schema_to_text(const schema_body *kind, const void *body, size_t size, const char *path, gw_writer *text,
                         gw_error *error)
{
    (void)kind, (void)body, (void)size, (void)path, (void)text;
    return refuse(error);
}

gw_status schema_check_label(const schema_body *kind, gw_text path, gw_text text, gw_error *error)
{
    (void)kind, (void)path, (void)text;
    return refuse(error);
}
