/* The records that --probe and --ir-sizes add to a unit. */
#include "profile/read/record_reader.h"

#include <stddef.h>

bool read_probe_glob(struct reader *reader, const void *bytes) {
    const struct probe_glob_record *record = bytes;
    if (record->glob > reader->string_count || record->near > reader->string_count)
        return false;
    reader->unit->probe_globs[reader->unit->probe_glob_count++] =
        (struct unit_probe_glob){reader->strings[record->glob], reader->strings[record->near],
                                 record->matches, record->left_out};
    return true;
}

bool read_probe(struct reader *reader, const void *bytes) {
    const struct probe_record *record = bytes;
    if (record->name > reader->string_count || record->problem > reader->string_count)
        return false;
    reader->unit->probes[reader->unit->probe_count++] =
        (struct unit_probe){reader->strings[record->name], reader->strings[record->problem]};
    return true;
}

bool read_probe_calls(struct reader *reader, const void *bytes) {
    const struct probe_calls_record *record = bytes;
    struct unit *unit = reader->unit;
    if (!names_one(record->probe, unit->probe_count) || record->caller > unit->probe_count ||
        record->node > unit->node_count ||
        (record->count | record->total_ns | record->self_ns | record->overhead_ns) >= LONGEST_NS)
        return false;
    unit->probe_calls[unit->probe_calls_count++] =
        (struct unit_probe_calls){&unit->probes[record->probe - 1],
                                  record->caller ? &unit->probes[record->caller - 1] : NULL,
                                  record->node - 1,
                                  record->count,
                                  record->total_ns,
                                  record->self_ns,
                                  record->overhead_ns};
    return true;
}

bool read_probe_event(struct reader *reader, const void *bytes) {
    const struct probe_event_record *record = bytes;
    struct unit *unit = reader->unit;
    if (!names_one(record->probe, unit->probe_count) ||
        !names_one(record->node, unit->node_count) ||
        (record->start_ns | record->duration_ns) >= LONGEST_NS)
        return false;
    unit->probe_events[unit->probe_event_count++] = (struct unit_probe_event){
        &unit->probes[record->probe - 1], record->node - 1, record->start_ns, record->duration_ns};
    return true;
}

bool read_ir_size(struct reader *reader, const void *bytes) {
    const struct ir_size_record *record = bytes;
    struct unit *unit = reader->unit;
    if (record->function > reader->string_count || record->node > unit->node_count)
        return false;
    unit->ir_sizes[unit->ir_size_count++] = (struct unit_ir_size){
        reader->strings[record->function], record->node - 1, record->before, record->after};
    return true;
}
