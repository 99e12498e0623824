/* The user's names for instances of templates. Those are the lines to edit when a type is too
 * large, and no instantiation mentions them. */
#include "hooks/clang/sources.h"
#include "hooks/llvm/details.h"

#define PARAMETERS                                                                                 \
    void *context, void *owner, source_location start, source_location location, const void *name, \
        const void *written_type
#define ARGUMENTS context, owner, start, location, name, written_type
typedef const void *creator(PARAMETERS);

static creator *create_alias, *create_typedef;
static const void *(*as_instance)(const void *type);
static const char *(*class_name_of)(const void *type);
static void (*print_type)(void);
/* After one type that is too large to print, the next are most likely built on it. */
static bool has_given_up;

static void print(struct cxx_trace_metadata *result, void *qualified_type) {
    abi_call_for_result(result, qualified_type, print_type);
}

/* The cheapest checks come first, since libraries have thousands. */
static const void *note(const void *alias, const void *written_type) {
    struct thread *thread = sources_thread();
    uintptr_t written = written_type ? qualified_type_of_written(written_type) : 0;
    if (!thread || !written || has_given_up || thread->innermost->was_named_early ||
        !as_instance(type_of_qualified(written)))
        return alias;
    uintptr_t canonical = qualified_type_canonical(written);
    if (strcmp(class_name_of(type_of_qualified(canonical)), "Record") != 0 ||
        sources_is_in_system_header(location_of_declaration(alias)))
        return alias;
    struct description_record record = {
        .subject = details_ask(
            thread, (struct cxx_closure){NULL, &(struct cxx_question){print, &canonical}}),
        .place = sources_place_of_declaration(thread, alias, true)};
    has_given_up = !record.subject;
    thread_append(thread, RECORD_DESCRIPTION, &record, sizeof record, TEXT(""), 0);
    return alias;
}

static const void *on_create_alias(PARAMETERS) {
    return note(create_alias(ARGUMENTS), written_type);
}

static const void *on_create_typedef(PARAMETERS) {
    return note(create_typedef(ARGUMENTS), written_type);
}

/* CLASS *CLASS::Create(ASTContext &, DeclContext *, SourceLocation, SourceLocation,
 * IdentifierInfo *, TypeSourceInfo *), whose name is const from 19 */
#define CREATE(class, qualifier)                                                           \
    "_ZN5clang" class "6CreateERNS_10ASTContextEPNS_11DeclContextENS_14SourceLocationES5_" \
                      "P" qualifier "NS_14IdentifierInfoEPNS_14TypeSourceInfoE"

const struct entry_hook alias_hooks[] = {
    {{CREATE("13TypeAliasDecl", "K"), CREATE("13TypeAliasDecl", "")},
     on_create_alias,
     .original = (void **)&create_alias},
    {{CREATE("11TypedefDecl", "K"), CREATE("11TypedefDecl", "")},
     on_create_typedef,
     .original = (void **)&create_typedef},
    /* const TemplateSpecializationType *Type::getAs<TemplateSpecializationType>() const */
    {{"_ZNK5clang4Type5getAsINS_26TemplateSpecializationTypeEEEPKT_v"},
     .original = (void **)&as_instance},
    /* const char *Type::getTypeClassName() const */
    {{"_ZNK5clang4Type16getTypeClassNameEv"}, .original = (void **)&class_name_of},
    /* std::string QualType::getAsString() const */
    {{"_ZNK5clang8QualType11getAsStringB5cxx11Ev"}, .original = (void **)&print_type},
    {.names = {NULL}},
};
