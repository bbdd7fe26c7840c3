#include "config/compiler/markup.h"

#include <expat.h>

enum {
    CHUNK_BYTES = 1 << 16
};

const char *gwi_local_name(const char *name)
{
    for (const char *c = name; *c; c++)
        if (*c == ':')
            return c + 1;
    return name;
}

const char *gwi_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(gwi_local_name(*attributes), name) == 0)
            return attributes[1];
    return "";
}

uint32_t gwi_markup_line(const gwi_markup *markup)
{
    return (uint32_t)XML_GetCurrentLineNumber(markup->parser);
}

static void stop(gwi_markup *markup)
{
    markup->stopped = true; // expat may still call a handler or two
    XML_StopParser(markup->parser, XML_FALSE);
}

static void refuse(gwi_markup *markup, const char *problem)
{
    gwi_source *source = markup->source;
    if (markup->part)
        gwi_error(source->build, (gwi_place){.file = source->path}, "%s, in the workbook's part %s", problem,
                  markup->part);
    else
        gwi_error(source->build, (gwi_place){source->path, .line = gwi_markup_line(markup)}, "%s", problem);
    stop(markup);
}

static void on_open(void *user, const char *name, const char **attributes)
{
    gwi_markup *markup = user;
    if (markup->stopped)
        return;
    markup->text_before =
        markup->text.count ? gwi_trim((gw_text){markup->text.items, markup->text.count}) : (gw_text){0};
    markup->text.count = 0;
    if (++markup->depth > GWI_MAX_DEPTH)
        refuse(markup, "elements nest deeper than the limit of 64");
    else if (!markup->open(markup, gwi_local_name(name), attributes))
        stop(markup);
}

static void on_close(void *user, const char *name)
{
    gwi_markup *markup = user;
    gw_text text = {markup->text.count ? markup->text.items : "", markup->text.count};
    if (!markup->stopped && markup->close && !markup->close(markup, gwi_local_name(name), text))
        stop(markup);
    markup->text.count = 0;
    markup->depth--;
}

static void on_text(void *user, const char *text, int size)
{
    gwi_markup *markup = user;
    if (markup->stopped)
        return;
    if (markup->text.count + (size_t)size > GWI_MAX_CELL_BYTES)
        refuse(markup, "a text is over the limit of 1 MiB");
    else if (!gwi_append(markup->source->build, &markup->text, text, (size_t)size))
        stop(markup);
}

static void on_unknown_entity(void *user, const char *name, int is_parameter)
{
    (void)name, (void)is_parameter;
    refuse(user, "an entity is not one of XML's own");
}

static bool starts_with_own_entity(gw_text text)
{
    static const char *const names[] = {"#", "amp;", "lt;", "gt;", "quot;", "apos;"};
    for (size_t i = 0; i < GWI_COUNT(names); i++)
        if (text.size >= strlen(names[i]) && memcmp(text.data, names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

static void check_entities(void *user, const char *tag, int size)
{
    const gwi_markup *markup = user;
    gw_text rest = {tag, (size_t)size};
    for (gwi_text_take_until(&rest, "&"); !markup->stopped && gwi_skip(&rest, "&"); gwi_text_take_until(&rest, "&"))
        if (!starts_with_own_entity(rest))
            on_unknown_entity(user, NULL, false);
}

// In an attribute, expat drops an entity that an unread DTD might declare, and calls no handler.
static void on_open_with_doctype(void *user, const char *name, const char **attributes)
{
    const gwi_markup *markup = user;
    XML_SetDefaultHandlerExpand(markup->parser, check_entities);
    XML_DefaultCurrent(markup->parser);
    XML_SetDefaultHandlerExpand(markup->parser, NULL);
    on_open(user, name, attributes);
}

static void on_doctype(void *user, const char *name, const char *system, const char *public, int has_declarations)
{
    (void)name, (void)system, (void)public, (void)has_declarations;
    XML_SetStartElementHandler(((gwi_markup *)user)->parser, on_open_with_doctype);
}

// An entity can expand without bound, or name another file.
static void on_entity(void *user, const char *name, int is_parameter, const char *value, int size, const char *base,
                      const char *system, const char *public, const char *notation)
{
    (void)name, (void)is_parameter, (void)value, (void)size, (void)base, (void)system, (void)public, (void)notation;
    refuse(user, "a DOCTYPE that declares entities is not supported; write their text in their place");
}

// A default is repeated for each element, however long it is.
static void on_attribute_rule(void *user, const char *element, const char *name, const char *type, const char *fallback,
                              int is_required)
{
    (void)element, (void)name, (void)type, (void)is_required;
    if (fallback)
        refuse(user, "a DOCTYPE that gives an attribute a default is not supported; give it in the schema");
}

bool gwi_parse_markup(gwi_markup *markup, const char *encoding)
{
    gwi_build *build = markup->source->build;
    XML_Parser parser = markup->parser = XML_ParserCreate(encoding);
    if (!parser) {
        build->out_of_memory = true;
        return false;
    }
    XML_SetUserData(parser, markup);
    XML_SetElementHandler(parser, on_open, on_close);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);
    XML_SetEntityDeclHandler(parser, on_entity);
    XML_SetAttlistDeclHandler(parser, on_attribute_rule);
    XML_SetSkippedEntityHandler(parser, on_unknown_entity);
    // With no handler for other files this reads none. It reports a %name; which would hide the declarations after it.
    XML_SetParamEntityParsing(parser, XML_PARAM_ENTITY_PARSING_ALWAYS);
    for (int64_t size = 1, fed = 0, parsed = 0; size > 0 && !markup->stopped; fed += size) {
        void *buffer = XML_GetBuffer(parser, CHUNK_BYTES);
        build->out_of_memory |= !buffer;
        size = buffer ? markup->read(markup, buffer, CHUNK_BYTES) : -1;
        markup->stopped = size < 0;
        if (size >= 0 && XML_ParseBuffer(parser, (int)size, size == 0) != XML_STATUS_OK && !markup->stopped)
            refuse(markup, gwi_join(build, "this is not valid XML", ": ", XML_ErrorString(XML_GetErrorCode(parser))));
        // expat holds an unfinished tag or comment whole, and has no position while it puts off parsing one.
        parsed = GWI_MAX(parsed, (int64_t)XML_GetCurrentByteIndex(parser));
        if (!markup->stopped && fed - parsed > 16 * (int64_t)GWI_MAX_CELL_BYTES)
            refuse(markup, "a tag is over the limit of 16 MiB");
    }
    XML_ParserFree(parser);
    gwi_drop(build, markup->text.items);
    return !markup->stopped;
}
