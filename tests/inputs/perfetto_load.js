// node perfetto_load.js FOLDER TRACE: loads the trace into the trace processor of Perfetto's UI in
// FOLDER, and prints how many slices it found, and its import errors.
const fs = require("fs");
const vm = require("vm");
const [folder, trace] = process.argv.slice(2);

// From Perfetto's trace_processor.proto.
const [STREAM_MESSAGE, SEQUENCE, REQUEST, TRACE_DATA, QUERY_ARGUMENTS, SQL] = [1, 1, 2, 101, 103, 1];
const [APPEND, FINALIZE, QUERY] = [1, 2, 3];
const varint = (number) => (number < 128 ? [number] : [(number % 128) + 128, ...varint(Math.floor(number / 128))]);
const number = (field, value) => Buffer.from([...varint(field * 8), ...varint(value)]);
const bytes = (field, value) => Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(value.length)]), value]);

const question = `select 'BEGIN' || json_object('slices', (select count(*) from slice where dur >= 0), 'errors',
  (select json_group_array(name) from stats where value > 0 and severity in ('error', 'data_loss'))) || 'END' as answer`;
const requests = [[APPEND, bytes(TRACE_DATA, fs.readFileSync(trace))], [FINALIZE], [QUERY, bytes(QUERY_ARGUMENTS, bytes(SQL, Buffer.from(question)))]];

let replies = "";
const port = { postMessage: (data) => (replies += Buffer.from(data).toString("latin1")) };
Object.assign(globalThis, {
  self: globalThis,
  importScripts() {},
  location: { href: "" },
  XMLHttpRequest: class {
    open(method, name) { this.response = fs.readFileSync(`${folder}/${name}`); }
    send() {}
  },
});
vm.runInThisContext(fs.readFileSync(`${folder}/engine_bundle.js`, "utf8"));
self.onmessage({ data: port });

// The engine is ready once nothing is left to wait for.
process.once("beforeExit", () => {
  requests.forEach(([method, ...rest], index) =>
    port.onmessage({ data: bytes(STREAM_MESSAGE, Buffer.concat([number(SEQUENCE, index), number(REQUEST, method), ...rest])) }));
  console.log(replies.match(/BEGIN(\{.*?\})END/)[1]);
});
