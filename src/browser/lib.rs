//! The engine in a Web Worker. `README.md` beside this file is the app's manual.
//!
//! The worker holds every file, and the module reads and writes them by number: the call, the inputs, scratch space
//! and the answer. So the module's own memory holds only tallies, and no bindings need to be generated.

mod count;
mod device;
mod host;

use std::io::{self, BufWriter, Write};
use std::rc::Rc;

use linktally_engine::history::{Ledger, Place, overview};
use linktally_engine::read::Lists;
use linktally_engine::words::Stop;
use serde::Deserialize;
use serde_json::{Value, json};

use count::Count;
use device::{DeviceEdit, DeviceRecords, Format3Entry};
use host::Handle;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum PageCall {
    Count(Count, DeviceRecords),
    Convert(Vec<Format3Entry>),
    Sites(DeviceRecords),
    Site(String, DeviceRecords),
    ChangeRules {
        site: String,
        added: Vec<String>,
        removed: Vec<String>,
        /// The values to remove from each remembered list.
        lists: Lists,
        records: DeviceRecords,
    },
}

/// Reads a call from one file, as JSON, and writes its answer into another. Returns false if the answer could not be
/// written.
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

/// Answers one call. Every answer has `edits`, which the page must commit.
fn answer_to(call: Handle) -> Result<Value, Stop> {
    // None of these calls adds an entry, so none needs the time.
    let ledger_of = |records: Rc<DeviceRecords>| Ledger::new(records, Place::Device { is_asked: false }, 0);
    let (mut answer, ledger) = match serde_json::from_slice(&call.blob().to_vec()?).map_err(io::Error::from)? {
        PageCall::Count(count, records) => return count.answer(records),
        PageCall::Convert(entries) => {
            let edits: io::Result<Vec<DeviceEdit>> = entries.into_iter().map(Format3Entry::converted).collect();
            return Ok(json!({"edits": edits?}));
        }
        PageCall::Sites(records) => {
            let records = Rc::new(records);
            let ledger = ledger_of(Rc::clone(&records));
            let lines = records.site_names().into_iter().filter_map(|site| ledger.site_line(site).transpose());
            let mut sites = lines.collect::<io::Result<Vec<_>>>()?;
            overview::sort(&mut sites);
            (json!({"overview": overview::for_the_page(&sites)}), ledger)
        }
        PageCall::Site(site, records) => {
            let ledger = ledger_of(records.into());
            (json!({"site": ledger.site_overview(&site)?}), ledger)
        }
        PageCall::ChangeRules { site, added, removed, lists, records } => {
            let mut ledger = ledger_of(records.into());
            ledger.remove_from_lists(&site, lists);
            ledger.change_rules(&site, &added, &removed)?;
            (json!({}), ledger)
        }
    };
    answer["edits"] = json!(device::for_the_device(ledger.into_edits())?);
    Ok(answer)
}
