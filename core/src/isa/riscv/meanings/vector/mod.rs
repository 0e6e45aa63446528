//! The V extension's pseudos, element by element, at the least VLEN from 128 on that the
//! subtarget allows.

mod float;
mod integer;
mod masks;
mod memory;
mod permute;
mod pseudo;

use std::sync::Arc;

use pseudo::{Form, Pseudo};
pub use pseudo::{VECTOR_STATE, Vtype};

use super::{set_csr, x, xlen};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant, undefined};
use crate::targets::{PhysReg, Subtarget, Target};

/// The tables give a vector register 64 bits.
pub fn scale(subtarget: &Subtarget) -> fn(&Target, PhysReg) -> u32 {
    fn times<const SCALE: u32>(target: &Target, reg: PhysReg) -> u32 {
        let number = target.reg_name(reg).strip_prefix('v');
        if number.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit())) {
            SCALE
        } else {
            1
        }
    }
    match ["zvl1024b", "zvl512b", "zvl256b"].map(|name| subtarget.has_feature(name)) {
        [true, ..] => times::<16>,
        [_, true, _] => times::<8>,
        [.., true] => times::<4>,
        _ => times::<2>,
    }
}

fn vlen(m: &Context) -> u32 {
    if m.function.subtarget.has_feature("zvl2048b") {
        m.unsupported();
    }
    m.bits("v0")
}

pub fn define(table: &mut Meanings) {
    table.add("PseudoVSETVLI", |m| configure(m, Some(x(m, 1)), None));
    table.add("PseudoVSETIVLI", |m| configure(m, Some(m.value(1, 5).zext(xlen(m))), None));
    table.add("PseudoVSETVLIX0", |m| configure(m, None, None));
    table.add("PseudoVSETVLIX0X0", |m| {
        // The form is reserved unless SEW / LMUL stays.
        let ratio = |vtype: Value| vtype.slice(3, 3) - vtype.low(3);
        let keeps_ratio = ratio(m.field("vtype", 0, 8)).eq(ratio(m.value(2, 8)));
        configure(m, Some(m.field("vl", 0, xlen(m))), Some(keeps_ratio));
    });
    table.add("PseudoReadVL", |m| m.set(0, m.field("vl", 0, xlen(m))));
    table.add("PseudoReadVLENB", |m| m.set(0, constant(vlen(m) / 8, xlen(m))));
    table.add("WriteVXRMImm", |m| set_csr(m, "vxrm", m.value(0, 2)));
    table.add("VMV{1,2,4,8}R_V", |m| m.set(0, m.get(1)));
    table.add("VS{1,2,4,8}R_V PseudoVSPILL*", |m| m.store(x(m, 1), m.get(0)));
    table.add("VL{1,2,4,8}RE{8,16,32,64}_V PseudoVRELOAD*", |m| {
        m.set(0, m.load(x(m, 1), m.bits(0)));
    });
    integer::define(table);
    masks::define(table);
    permute::define(table);
    memory::define(table);
    float::define(table);
}

/// `vsetvli`. With no AVL, it asks for VLMAX.
fn configure(m: &Context, avl: Option<Value>, is_valid: Option<Value>) {
    let Some(vlmax) = Vtype::decode(m.imm(2)).and_then(|vtype| vtype.vlmax(vlen(m))) else {
        m.unsupported();
        return;
    };
    let vlmax = constant(vlmax, xlen(m));
    let if_valid =
        |it: Value| is_valid.map_or(it, |is_valid| is_valid.select(it, undefined(it.bits())));
    let vl = avl.map_or(vlmax, |avl| if_valid(avl).umin(vlmax));
    m.set(0, vl);
    set_csr(m, "vl", vl);
    set_csr(m, "vtype", if_valid(m.value(2, 8)));
}

/// Gives one meaning to the pseudos of these instructions, at every LMUL and SEW, masked or not.
fn add(
    table: &mut Meanings,
    instructions: &str,
    meaning: impl Fn(&Pseudo) + Send + Sync + 'static,
) {
    add_shared(table, instructions, Arc::new(meaning));
}

fn add_shared(
    table: &mut Meanings,
    instructions: &str,
    meaning: Arc<dyn Fn(&Pseudo) + Send + Sync>,
) {
    table.add_each(format!("PseudoV{instructions}{{,_*}}"), |name| {
        let (form, meaning) = (Form::of(name)?, meaning.clone());
        Some(move |m: &Context| match Pseudo::new(m, form) {
            Some(pseudo) => meaning(&pseudo),
            None => _ = m.unsupported(),
        })
    });
}
