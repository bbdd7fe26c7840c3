//     type   = [term] ["=" default] {"#" option ["=" value]}
//     term   = base {"[]" | "?"}
//     base   = word | "enum(" labels ")" | "flags(" labels ")" | "ref(" table ")" | "(" type ")"
//            | ["choice"] "{" name ":" type {"," ...} "}" | "list<" type ">" | "map<" type "," type ">"
// A list or a map may also be spelled as Luban does: list,term and (list#sep=,),term and map,term,term.
#include "config/compiler/type.h"

#include "base/error.h"
#include "config/compiler/scalar.h"

enum {
    MAX_TYPE_DEPTH = 2 * GWI_MAX_DEPTH, // a name for a type counts too
};

static const char *const other_names[] = {
    [GW_TYPE_NULL] = "",
    [GW_TYPE_BOOL] = "boolean",
    [GW_TYPE_INT8] = "i8|int8_t|sbyte",
    [GW_TYPE_UINT8] = "uint8|u8|uint8_t",
    [GW_TYPE_INT16] = "int16|i16|int16_t",
    [GW_TYPE_UINT16] = "uint16|u16|uint16_t",
    [GW_TYPE_INT32] = "int32|i32|int32_t|integer",
    [GW_TYPE_UINT32] = "uint32|u32|uint32_t",
    [GW_TYPE_INT64] = "int64|i64|int64_t",
    [GW_TYPE_UINT64] = "uint64|u64|uint64_t",
    [GW_TYPE_ENUM] = "enum",
    [GW_TYPE_DATE] = "date",
    [GW_TYPE_TIME] = "time",
    [GW_TYPE_DATETIME] = "datetime",
    [GW_TYPE_FLOAT] = "float32|f32|single",
    [GW_TYPE_DOUBLE] = "float64|f64|number",
    [GW_TYPE_STRING] = "str|text|std::string",
};

const char *gw_type_name(gw_type type)
{
    return gwi_type_name(type);
}

typedef struct parser {
    gwi_build *build;
    const gwi_named_types *named;
    gwi_type_spec *spec;
    gw_error *error;
    int depth;
    bool is_map_key; // so a comma ends it
} parser;

#define SYNTAX(parse, ...) GWI_FAIL((parse)->error, GW_ERROR_SYNTAX, __VA_ARGS__)

// Flags count on by bits.
static gw_status parse_labels(const parser *parse, gw_text labels, bool are_flags)
{
    gw_status status;
    int64_t used = 0;
    do {
        gw_text name = gwi_trim(gwi_text_take_until(&labels, ",;|="));
        int64_t number = 1;
        while (are_flags && number <= (used & INT32_MAX))
            number *= 2;
        bool has_number = gwi_skip(&labels, "=");
        if (has_number && !gwi_scan_plain_integer(gwi_trim(gwi_text_take_until(&labels, ",;|")), &number))
            return SYNTAX(parse, "the label %s needs a whole number", gwi_quote(name).text);
        used |= number;
        status = gwi_add_label(parse->build, &parse->spec->enumeration, name, has_number || are_flags ? &number : NULL,
                               parse->error);
    } while (status == GW_OK && (gwi_skip(&labels, ",") || gwi_skip(&labels, ";") || gwi_skip(&labels, "|")));
    return status;
}

// As in fire:火,ice:冰.
static gw_status parse_aliases(const parser *parse, gw_text pairs)
{
    gwi_enum *enumeration = &parse->spec->enumeration;
    if (enumeration->name)
        return SYNTAX(parse, "give the aliases of %s where the schema defines it", enumeration->name);
    gw_status status = GW_OK;
    while (status == GW_OK && pairs.size) {
        gw_text alias = gwi_text_take_until(&pairs, ",;|"), label = gwi_trim(gwi_text_take(&alias, ':'));
        status = gwi_add_alias(parse->build, enumeration, label, gwi_trim(alias), parse->error);
        pairs = gwi_text_after(pairs, pairs.size > 0);
    }
    return status;
}

static void set_reference(const parser *parse, gw_text table)
{
    parse->spec->zero_refers_to_nothing = table.size && table.data[table.size - 1] == '?';
    table.size -= parse->spec->zero_refers_to_nothing;
    parse->spec->reference = gwi_keep(parse->build, table);
}

static gw_status parse_option(const parser *parse, gw_text name, gw_text value)
{
    gwi_type_spec *spec = parse->spec;
    bool *flags[] = {&spec->key, &spec->index, &spec->unique, &spec->server, &spec->required};
    const char **texts[] = {&spec->separators, &spec->fallback, &spec->range, &spec->tag};
    int flag = gwi_word_number(name, "key|index|unique|server|required"),
        text = gwi_word_number(name, "sep|default|range|tag");
    if (flag >= 0 && !value.data)
        *flags[flag] = true;
    else if (text == 0 && gwi_word_number(value, "none|space") >= 0)
        spec->separators = gwi_text_is(value, "none") ? "" : " ";
    else if (text >= 0 && value.size)
        *texts[text] = gwi_keep(parse->build, text == 0 ? value : gwi_trim(value));
    else if (gwi_text_is(name, "ref") && value.size)
        set_reference(parse, gwi_trim(value));
    else if (gwi_text_is(name, "alias") && value.size)
        return parse_aliases(parse, value);
    else if (gwi_text_is(name, "group") && value.size)
        spec->server = gwi_is_server_group(value);
    else if (gwi_word_number(name, "size|set|path|regex|escape|format|index|tags") >= 0)
        return GWI_FAIL(parse->error, GW_ERROR_UNSUPPORTED, "Luban's option %s is not supported", gwi_quote(name).text);
    else if (!gwi_text_is(name, "comment"))
        return GWI_FAIL(parse->error, GW_ERROR_SYNTAX,
                        "%s is not one of the options key, index, unique, server, required, range=, default=, ref=, "
                        "sep=, alias= and tag=",
                        gwi_quote(name).text);
    return GW_OK;
}

// A value may hold the marks that start an option, as a colour or #sep=|# does, where no option's name follows.
static gw_text take_value(gw_text *text)
{
    gw_text value = *text;
    *text = gwi_text_after(*text, text->size > 0);
    for (gwi_text_take_until(text, "#&"); text->size; gwi_text_take_until(text, "#&")) {
        gw_text next = gwi_trim(gwi_text_after(*text, 1));
        if (next.size && (*next.data == '(' || (gwi_lower(*next.data) >= 'a' && gwi_lower(*next.data) <= 'z')))
            break;
        *text = gwi_text_after(*text, 1);
    }
    value.size -= text->size;
    return value;
}

static gw_status parse_options(const parser *parse, gw_text text)
{
    gw_status status = GW_OK;
    while (status == GW_OK && (gwi_skip(&text, "#") || gwi_skip(&text, "&"))) {
        bool is_wrapped = gwi_skip(&text, "(");
        gw_text name = gwi_trim(gwi_text_take_until(&text, "=#&")), value = {0};
        if (gwi_skip(&text, "="))
            value = take_value(&text);
        value.size -= is_wrapped && value.size && value.data[value.size - 1] == ')';
        status = parse_option(parse, name, value);
    }
    if (status == GW_OK && gwi_trim(text).size)
        return GWI_FAIL(parse->error, GW_ERROR_SYNTAX, "%s %s", gwi_quote(text).text,
                        *text.data == '!' ? "is Luban's check for a default value, which is not supported"
                                          : "cannot follow a type");
    return status;
}

static gw_type type_named(gw_text word)
{
    for (size_t type = GW_TYPE_BOOL; type < GWI_COUNT(other_names); type++)
        if (gwi_text_is(word, gwi_type_name((gw_type)type)) || gwi_word_number(word, other_names[type]) >= 0)
            return (gw_type)type;
    return GW_TYPE_NULL;
}

bool gwi_types_agree(const char *a, const char *b)
{
    size_t size = a && b ? strcspn(a, "=") : 0; // letter case counts in a default
    return !a || !b || (gwi_compare_names(a, b) == 0 && strcmp(a + size, b + size) == 0);
}

bool gwi_add_member(gwi_build *build, gwi_type_spec *spec, const char *name, const gwi_type_spec *type)
{
    gwi_type_spec *copy = gwi_take(build, 1, sizeof *copy);
    if (copy)
        *copy = *type;
    return copy && GWI_PUSH(build, &spec->members, (gwi_member){name, copy});
}

bool gwi_wrap_items(gwi_build *build, gwi_type_spec *spec, gwi_type_spec item)
{
    *spec =
        (gwi_type_spec){GW_TYPE_LIST, item.declared, .is_list = true, .ignored = item.ignored, .server = item.server};
    return gwi_add_member(build, spec, "value", &item);
}

bool gwi_make_list(gwi_build *build, gwi_type_spec *spec)
{
    if (spec->is_list || spec->nullable || spec->type == GW_TYPE_MAP)
        return gwi_wrap_items(build, spec, *spec);
    spec->is_list = true;
    if (gwi_is_nested(spec->type)) {
        spec->member_separators = spec->separators;
        spec->separators = NULL;
    }
    return true;
}

// Takes what stands before one of `ends`, outside brackets and quotes. A range such as [0,1) mixes its brackets.
static gw_text take_balanced(gw_text *text, const char *ends)
{
    size_t size = 0, depth = 0;
    for (bool is_quoted = false; size < text->size; size++) {
        char c = text->data[size];
        is_quoted ^= c == '"';
        if (is_quoted || (size >= 4 && gwi_starts_with(gwi_text_after(*text, size - 4), "sep=")))
            continue;
        if (depth == 0 && gwi_is_one_of(c, ends))
            break;
        depth += gwi_is_one_of(c, "([{<");
        depth -= depth && gwi_is_one_of(c, ")]}>");
    }
    gw_text taken = {text->data, size};
    *text = gwi_text_after(*text, size);
    return gwi_trim(taken);
}

static gw_status expect(const parser *parse, gw_text *text, const char *mark)
{
    return gwi_skip(text, mark) ? GW_OK : SYNTAX(parse, "a %s is missing", mark);
}

static parser inside(const parser *parse, gwi_type_spec *spec)
{
    *spec = (gwi_type_spec){.declared = true};
    return (parser){parse->build, parse->named, spec, parse->error, parse->depth + 1, false};
}

// NOLINTBEGIN(misc-no-recursion): no deeper than MAX_TYPE_DEPTH
static gw_status parse_term(const parser *parse, gw_text *text);

static gw_status parse_whole(const parser *outer, gw_text text, gwi_type_spec *spec)
{
    parser parse = inside(outer, spec);
    gw_status status = parse_term(&parse, &text);
    if (status == GW_OK && gwi_skip(&text, "=")) {
        text = gwi_trim(text);
        status = parse_option(&parse, gwi_text("default"), take_value(&text));
    }
    return status == GW_OK ? parse_options(&parse, text) : status;
}

static gw_status use_named(const parser *parse, gwi_named_type *named)
{
    if (named->is_being_parsed)
        return SYNTAX(parse, "the type %s holds itself; give that member the type any", named->name);
    if (named->text) {
        named->is_being_parsed = true;
        gw_status status = parse_whole(parse, gwi_trim(gwi_text(named->text)), &named->spec);
        named->is_being_parsed = false;
        if (status != GW_OK)
            return status;
        named->text = NULL;
        if (!named->spec.enumeration.name && (named->spec.enumeration.labels.count || named->spec.members.count))
            named->spec.enumeration.name = named->name;
    }
    *parse->spec = named->spec;
    return GW_OK;
}

static gw_status parse_word(const parser *parse, gw_text word)
{
    static const char *const vectors[] = {"{x:float,y:float}", "{x:float,y:float,z:float}",
                                          "{x:float,y:float,z:float,w:float}"};
    gwi_type_spec *spec = parse->spec;
    size_t named = gwi_number_named(&parse->named->numbers, word);
    if (named != SIZE_MAX)
        return use_named(parse, &parse->named->types.items[named]);
    int vector = gwi_word_number(word, "vector2|vector3|vector4|vec2|vec3|vec4");
    if (vector >= 0)
        return use_named(parse, &(gwi_named_type){(const char *[]){"vector2", "vector3", "vector4"}[vector % 3],
                                                  vectors[vector % 3]});
    gw_text item = {word.data, word.size - GWI_MIN(word.size, strlen("Array"))};
    spec->is_list = gwi_text_is(gwi_text_after(word, item.size), "Array") && type_named(item);
    spec->type = gwi_word_number(word, "any|json") >= 0 ? GW_TYPE_ANY : type_named(spec->is_list ? item : word);
    spec->ignored = gwi_text_is(word, "ignore");
    if (spec->type == GW_TYPE_ENUM)
        return SYNTAX(parse, "an enum lists its labels, as in enum(common, rare)");
    if (spec->type || spec->ignored)
        return GW_OK;
    return GWI_FAIL(parse->error, GW_ERROR_NOT_FOUND,
                    "%s is neither a type, such as int, float, bool, string or date, nor one that the schema names",
                    gwi_quote(word).text);
}

static gw_status parse_member(const parser *parse, gw_text text, gwi_names *names)
{
    bool is_choice = parse->spec->type == GW_TYPE_CHOICE;
    gw_text name = take_balanced(&text, ":");
    if (!gwi_skip(&text, ":") && !is_choice)
        return GWI_FAIL(parse->error, GW_ERROR_NOT_FOUND,
                        "a struct gives each member a type, as in {id:int, count:int}");
    gwi_type_spec member;
    gw_status status = parse_whole(parse, text.size ? gwi_trim(text) : name, &member);
    if (status != GW_OK)
        return status;
    if (name.size >= 2 && *name.data == '"' && name.data[name.size - 1] == '"')
        name = (gw_text){name.data + 1, name.size - 2};
    if (gwi_number_named(names, name) != SIZE_MAX)
        return SYNTAX(parse, "two members are named %s", gwi_quote(name).text);
    if (names->count == GWI_MAX_COLUMNS - 1)
        return SYNTAX(parse, "the struct is over the limit of %d members", GWI_MAX_COLUMNS - 1);
    if (is_choice && (member.type != GW_TYPE_STRUCT || member.is_list))
        return SYNTAX(parse, "a choice is among structs, and %s is none", gwi_quote(name).text);
    member.nullable |= is_choice;
    const char *kept = gwi_keep(parse->build, name);
    bool added = gwi_add_name(parse->build, names, kept, 0) && gwi_add_member(parse->build, parse->spec, kept, &member);
    return added ? GW_OK : GWI_FAIL_MEMORY(parse->error);
}

static gw_status parse_members(const parser *parse, gw_text *text, gw_type type)
{
    gw_text members = take_balanced(text, "}");
    if (!gwi_skip(text, "}") || (members.size == 0 && (parse->depth == 1 || type == GW_TYPE_CHOICE)))
        return GWI_FAIL(parse->error, GW_ERROR_NOT_FOUND, "members stand between { and }, as in {id:int, count:int}");
    parse->spec->type = type;
    gwi_names names = {0};
    gw_status status = GW_OK;
    for (; status == GW_OK && members.size; gwi_skip(&members, ","))
        status = parse_member(parse, take_balanced(&members, ","), &names);
    gwi_drop(parse->build, names.slots);
    return status;
}

static gw_status parse_call(const parser *parse, gw_text *text, gw_text word)
{
    gw_text arguments = gwi_trim(gwi_text_take_until(text, ")"));
    if (!gwi_skip(text, ")"))
        return SYNTAX(parse, "the ( has no )");
    if (gwi_text_is(word, "ref")) {
        set_reference(parse, arguments);
        return GW_OK;
    }
    bool are_flags = gwi_text_is(word, "flags");
    parse->spec->type = are_flags ? GW_TYPE_INT32 : GW_TYPE_ENUM;
    return parse_labels(parse, arguments, are_flags);
}

// One of a container's types: between its < and >, or else after a comma.
static gw_status parse_argument(const parser *parse, gw_text *text, bool is_angled, bool is_last, gwi_type_spec *spec)
{
    parser item = inside(parse, spec);
    item.is_map_key = !is_last;
    *text = gwi_trim(*text);
    gw_status status =
        is_angled ? parse_whole(parse, take_balanced(text, is_last ? ">" : ","), spec) : parse_term(&item, text);
    return status == GW_OK && (is_angled || !is_last) ? expect(parse, text, is_last ? ">" : ",") : status;
}

static gw_status parse_container(const parser *parse, gw_text *text, bool is_wrapped, bool is_map)
{
    gwi_type_spec *spec = parse->spec, key, value;
    gw_text options = {text->data, 0};
    for (; text->size && !(is_wrapped ? gwi_skip(text, "),") : gwi_skip(text, ",") || gwi_skip(text, "<"));
         options.size++)
        *text = gwi_text_after(*text, 1);
    bool is_angled = text->data[-1] == '<';
    gw_status status = is_map ? parse_argument(parse, text, is_angled, false, &key) : GW_OK;
    if (status == GW_OK)
        status = parse_argument(parse, text, is_angled, true, is_map ? &value : spec);
    if (status != GW_OK)
        return status;
    if (is_map && (gwi_is_nested(key.type) || key.is_list || key.nullable || key.ignored || key.server ||
                   value.ignored || value.server))
        return SYNTAX(parse, "a map's key is one plain value, and neither it nor the value can be left out");
    if (is_map)
        spec->type = GW_TYPE_MAP;
    if (!(is_map
              ? gwi_add_member(parse->build, spec, "key", &key) && gwi_add_member(parse->build, spec, "value", &value)
              : gwi_make_list(parse->build, spec)))
        return GWI_FAIL_MEMORY(parse->error);
    return parse_options(parse, options);
}

static gw_status parse_base(const parser *parse, gw_text *text)
{
    if (gwi_skip(text, "[]")) { // as in Go
        parser item = *parse;
        item.depth++;
        gw_status status = parse_term(&item, text);
        return status != GW_OK || gwi_make_list(parse->build, parse->spec) ? status : GWI_FAIL_MEMORY(parse->error);
    }
    gw_text rest = *text;
    bool is_wrapped = gwi_skip(&rest, "(");
    gw_text name = gwi_trim(gwi_text_take_until(&rest, ",<#)"));
    bool is_angled = gwi_starts_with(rest, "<"); // elsewhere, a word such as vector may be the schema's own
    bool is_list = gwi_word_number(name, is_angled ? "list|array|vector|std::vector" : "list|array") >= 0;
    bool is_map = gwi_word_number(name, is_angled ? "map|std::map|dictionary|dict" : "map") >= 0;
    if (gwi_text_is(name, "set") && rest.size)
        return GWI_FAIL(parse->error, GW_ERROR_UNSUPPORTED, "a set is not supported; a list reads the same cells");
    if ((is_list || is_map) && rest.size) {
        *text = rest;
        return parse_container(parse, text, is_wrapped, is_map);
    }
    if (gwi_skip(text, "(")) {
        gw_status status = parse_whole(parse, take_balanced(text, ")"), parse->spec);
        return status == GW_OK ? expect(parse, text, ")") : status;
    }
    gw_text word = gwi_trim(gwi_text_take_until(text, parse->is_map_key ? "?[({=#&!," : "?[({=#&!"));
    if (gwi_word_number(word, "|choice") >= 0 && gwi_skip(text, "{"))
        return parse_members(parse, text, word.size ? GW_TYPE_CHOICE : GW_TYPE_STRUCT);
    if (gwi_word_number(word, "enum|flags|ref") >= 0 && gwi_skip(text, "("))
        return parse_call(parse, text, word);
    return parse_word(parse, word);
}

static gw_status parse_term(const parser *parse, gw_text *text)
{
    if (parse->depth > MAX_TYPE_DEPTH)
        return SYNTAX(parse, "types nest deeper than the limit of %d", GWI_MAX_DEPTH);
    gw_status status = parse_base(parse, text);
    for (int depth = 0; status == GW_OK; depth++) {
        *text = gwi_trim(*text);
        if (depth > MAX_TYPE_DEPTH)
            return SYNTAX(parse, "types nest deeper than the limit of %d", GWI_MAX_DEPTH);
        if (gwi_skip(text, "?"))
            parse->spec->nullable = true;
        else if (!gwi_skip(text, "[]"))
            break;
        else if (!gwi_make_list(parse->build, parse->spec))
            return GWI_FAIL_MEMORY(parse->error);
    }
    return status;
}
// NOLINTEND(misc-no-recursion)

gw_status gwi_parse_type(gwi_build *build, const gwi_named_types *named, gw_text text, gwi_type_spec *spec,
                         gw_error *error)
{
    parser parse = {build, named, spec, error, 0, false};
    text = gwi_trim(text);
    if (text.size == 0 || gwi_is_one_of(*text.data, "#&"))
        return parse_options(&parse, text);
    // A new type keeps what was said before about the column's role.
    gwi_type_spec before = *spec;
    gw_status status = parse_whole(&parse, text, spec);
    spec->server |= before.server;
    spec->key |= before.key;
    spec->index |= before.index;
    spec->unique |= before.unique;
    return status;
}

bool gwi_is_server_group(gw_text groups)
{
    bool has_any = false;
    do {
        gw_text group = gwi_trim(gwi_text_take_until(&groups, ","));
        if (gwi_word_number(group, "c|client|cs|sc|all|both") >= 0)
            return false;
        has_any |= group.size > 0;
    } while (gwi_skip(&groups, ","));
    return has_any;
}
