//! Compiles routines with Cranelift, and calls them.
//!
//! Generated code touches only the records, the statuses and the context that it is given, and the
//! machine's coverage flags. Every index that it computes is clamped to its array, whatever any
//! analysis says, so that memory safety rests on this folder and the layout alone.
#![allow(unsafe_code)]

mod commands;
mod emitter;
mod routines;
mod terms;

use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, PoisonError};

use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};

use crate::Machine;
use crate::network::{Network, Point, PointId};
use crate::step::{Context, Kind, Records, Status, View};

/// Machine, context, record, and for a branch the records and statuses to fill.
type Routine =
    unsafe extern "C" fn(*const Machine, *mut Context, *mut u64, *mut u64, *mut u64) -> u64;

/// Larger points stay interpreted: compiling one would hold up the search, and its budget, too long.
const MOST_UPDATES: usize = 20_000;

/// The compiled routines of one machine.
pub struct Library {
    /// By point.
    entries: Vec<Entry>,
    /// Made on first use.
    module: Mutex<Option<JITModule>>,
}

struct Entry {
    /// By kind; null until compiled.
    routines: [AtomicPtr<u8>; 2],
    commands: usize,
}

impl Library {
    pub fn new(network: &Network) -> Self {
        let entry =
            |point: &Point| Entry { routines: Default::default(), commands: point.commands.len() };
        Self { entries: network.points.iter().map(entry).collect(), module: Mutex::new(None) }
    }

    /// What it takes to branch at a point. Looking this up well before the call lets the processor
    /// find out early that it has guessed the wrong routine.
    #[inline]
    pub(crate) fn brancher(machine: &Machine, point: PointId) -> Brancher<'_> {
        let commands = machine.library.entries[point.index()].commands;
        Brancher { machine, point, commands, routine: machine.library.routine(point, Kind::Branch) }
    }

    #[inline]
    fn routine(&self, point: PointId, kind: Kind) -> Option<Routine> {
        let code = self.entries[point.index()].routines[kind as usize].load(Ordering::Acquire);
        // SAFETY: a pointer that is not null is finalised code with the signature of `Routine`, which
        // lives as long as the library.
        (!code.is_null()).then(|| unsafe { std::mem::transmute::<*mut u8, Routine>(code) })
    }

    #[inline]
    pub(crate) fn advance(
        machine: &Machine,
        point: PointId,
        record: &mut [u64],
        context: &mut Context,
    ) -> Option<Status> {
        let routine = machine.library.routine(point, Kind::Advance)?;
        assert!(record.len() == machine.layout.stride);
        let unused = std::ptr::null_mut();
        // SAFETY: the routine was compiled for this machine, and touches one whole record.
        Some(Status::decode(unsafe {
            routine(machine, context, record.as_mut_ptr(), unused, unused)
        }))
    }

    /// Compiles what it can. Where Cranelift has no back end, or the system refuses executable
    /// memory, routines stay interpreted.
    pub(crate) fn compile(machine: &Machine, batch: &[(PointId, Kind)]) {
        let library = &machine.library;
        let mut module = library.module.lock().unwrap_or_else(PoisonError::into_inner);
        if module.is_none() {
            *module = new_module();
        }
        let Some(module) = module.as_mut() else { return };
        let (mut function, mut builder) = (module.make_context(), FunctionBuilderContext::new());
        let mut defined: Vec<(PointId, Kind, FuncId)> = Vec::new();
        for &(point, kind) in batch {
            let size = machine.network.point(point).size();
            if library.routine(point, kind).is_none() && size <= MOST_UPDATES {
                module.clear_context(&mut function);
                routines::build(
                    machine,
                    point,
                    kind,
                    module.target_config(),
                    &mut function.func,
                    &mut builder,
                );
                let id = module
                    .declare_anonymous_function(&function.func.signature)
                    .expect("it has no name to clash");
                match module.define_function(id, &mut function) {
                    Ok(()) => defined.push((point, kind, id)),
                    Err(error) => debug_assert!(false, "{error:?}"),
                }
            }
        }
        if module.finalize_definitions().is_ok() {
            for (point, kind, id) in defined {
                let code = module.get_finalized_function(id).cast_mut();
                library.entries[point.index()].routines[kind as usize]
                    .store(code, Ordering::Release);
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Brancher<'a> {
    machine: &'a Machine,
    pub point: PointId,
    commands: usize,
    routine: Option<Routine>,
}

impl Brancher<'_> {
    /// Appends the records that the point makes. Returns false, having done nothing, if it is not compiled.
    #[inline(always)]
    pub fn run(
        self,
        source: &[u64],
        out: &mut Records,
        statuses: &mut [u64],
        context: &mut Context,
    ) -> bool {
        let Some(routine) = self.routine else { return self.commands == 0 };
        let stride = self.machine.layout.stride;
        assert!(
            source.len() == stride && out.stride() == stride && statuses.len() >= self.commands
        );
        let (source, room) = (source.as_ptr().cast_mut(), out.spare(self.commands).as_mut_ptr());
        // SAFETY: the routine was compiled for this machine. It only reads `source`, and writes at
        // most one record and one status for each command, for which there is room.
        let count = unsafe { routine(self.machine, context, source, room, statuses.as_mut_ptr()) };
        out.commit(count as usize);
        true
    }
}

fn new_module() -> Option<JITModule> {
    use cranelift_codegen::settings::{self, Configurable, Flags};
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    let choices = [
        ("opt_level", "speed"),
        ("enable_verifier", verify),
        ("unwind_info", "false"),
        ("is_pic", "false"),
    ];
    for (name, value) in choices {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let isa = cranelift_native::builder().ok()?.finish(Flags::new(flags)).ok()?;
    let wide = isa.pointer_bits() == 64;
    wide.then(|| JITModule::new(JITBuilder::with_isa(isa, default_libcall_names())))
}

impl Drop for Library {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            // SAFETY: routines are only called through a borrow of the library, and none is left.
            unsafe { module.free_memory() };
        }
    }
}

/// What compiled code calls for `Read::Enabled`, which is rare and may go round in circles.
///
/// # Safety
/// The pointers are those that the routine was given, and `record` is a whole record.
unsafe extern "C" fn is_enabled(
    machine: *const Machine,
    context: *mut Context,
    record: *const u64,
    slot: u64,
    provided: u64,
) -> u64 {
    // SAFETY: by the contract above, and the routine does not use them until this returns.
    let (machine, context) = unsafe { (&*machine, &mut *context) };
    // SAFETY: likewise.
    let record = unsafe { std::slice::from_raw_parts(record, machine.layout.stride) };
    View::with(machine, record, &[], context, |view| view.is_enabled(slot as usize, provided != 0))
        .into()
}
