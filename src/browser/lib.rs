//! The engine in a Web Worker. `README.md` beside this file is the app's manual.
//!
//! The worker holds every file, and the module reads and writes them by number: the call, the inputs, scratch space
//! and the answer. So the module's own memory holds only tallies, and no bindings need to be generated.

mod count;
mod host;
mod memory;

use std::io::{self, BufWriter, Write};

use linktally_engine::history::overview;
use linktally_engine::words::Stop;
use serde::Deserialize;
use serde_json::{Value, json};

use count::Count;
use host::Handle;
use memory::Memory;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Call {
    Count(Count, Memory),
    Sites(Memory),
    Site(String, Memory),
    ChangeRules { site: String, added: Vec<String>, removed: Vec<String>, memory: Memory },
}

/// Reads a call from one file, as JSON, and writes its answer into another. False if that could not be written.
// SAFETY: nothing else in the module has this name.
#[unsafe(no_mangle)]
pub extern "C" fn answer(call: u32, answer: u32) -> bool {
    let answered = answer_to(Handle::numbered(call)).unwrap_or_else(|stop| match stop {
        Stop::Refused(problem) => json!({"fault": {"message": problem.to_string()}}),
        Stop::Failed(error) => json!({"fault": {"message": error.to_string()}}),
    });
    let mut out = BufWriter::new(Handle::numbered(answer).cursor());
    serde_json::to_writer(&mut out, &answered).is_ok() && out.flush().is_ok()
}

fn answer_to(call: Handle) -> Result<Value, Stop> {
    Ok(match serde_json::from_slice(&call.blob().to_vec()?).map_err(io::Error::from)? {
        Call::Count(count, memory) => count.answer(&memory)?,
        Call::Sites(memory) => json!(overview::sites(&memory.entries())),
        Call::Site(site, memory) => json!(memory.site(&site)?),
        Call::ChangeRules { site, added, removed, memory } => json!(memory.change_rules(site, &added, &removed)?),
    })
}
