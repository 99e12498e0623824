/* What the scanner prints of one unit: a record on each line, with tabs between its fields. A file
 * is the number of its FACT_FILE, counted from 1, and a place is an offset in bytes. */
#ifndef CCPROF_REWRITE_FACTS_H
#define CCPROF_REWRITE_FACTS_H

#define SCANNER_FILE "ccprof-scanner"
/* With a path, before the other arguments: it also precompiles the file. */
#define SAVE_OPTION "--save"
/* Alone: it succeeds if it has a libclang. */
#define VERSION_OPTION "--version"

enum fact {
    FACT_FILE = 'F',       /* path, is system, is guarded. The source comes first. */
    FACT_INCLUDE = 'I',    /* includer or 0, place, header, spelling */
    FACT_SKIPPED = 'S',    /* file, start, end */
    FACT_DOUBT = 'Q',      /* file, place of a word that stands for nothing in this unit */
    FACT_NAME = 'D',       /* file, enum name_kind, innermost namespace, name */
    FACT_CLASS = 'C',      /* file, place, is definition, keyword or nothing, namespaces, name */
    FACT_USE = 'U',        /* file, body, place, enum use_kind, provider, is written, name */
    FACT_EFFECT = 'E',     /* file that changes a unit by being in it */
    FACT_CONFIGURES = 'G', /* file with a macro that a system header looks at */
    FACT_ADDITION = 'A',   /* file, other file to whose types or templates it adds */
    FACT_SPOT = 'P',       /* file, start, end, is function definition, namespaces */
    /* file, start, name's place, body's start, end, is exported, is in its class, namespaces,
     * classes, name, and then each place where a word of the result's type needs those classes */
    FACT_BODY = 'B',
    /* file of the template, is exported, is a class, name, declaration, and then the file of each
     * argument */
    FACT_INSTANCE = 'T',
    FACT_MEMBER = 'M', /* source, class with its namespaces, of which it defines a member */
    FACT_END = 'Z',
};

enum name_kind {
    NAME_PLAIN,
    NAME_FORWARD, /* Of a class that is defined elsewhere. */
    NAME_FUNCTION,
    NAME_MEMBER,
};

enum use_kind {
    USE_WHOLE,
    USE_NAME,    /* Any declaration of the class will do. Its name has its namespaces. */
    USE_PERHAPS, /* A library's class that is only named, unless doubtful text works on it. */
};

/* No header declares these, so they are never in doubt. */
#define COMMON_KEYWORDS                                                                          \
    "alignas alignof auto bool break case catch char class const constexpr continue decltype "   \
    "default define delete do double else "                                                      \
    "endif enum explicit extern false float for friend if ifdef ifndef include inline int long " \
    "namespace new noexcept nullptr operator override private protected public return short "    \
    "signed sizeof static static_assert static_cast struct switch template this throw true "     \
    "typedef typename union "                                                                    \
    "unsigned using virtual void volatile while"

/* Stands before an inline namespace in a list of namespaces, which `::` joins. */
#define INLINE_MARK "inline "

#endif
