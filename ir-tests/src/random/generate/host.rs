//! Calls of the functions that [`crate::host`] supplies.

use super::Generator;
use super::helpers::list;
use super::world::{I64, Kind, Type};
use crate::host::STAND_INS;
use crate::random::tree::Node;

impl Generator {
    fn declare_host(&mut self) {
        self.helper("@host", Node::leaf(STAND_INS.to_owned()));
    }

    pub fn call_leaf(&mut self) -> Option<()> {
        self.declare_host();
        let types = [Type::Int(8), Type::Float(64), Type::Bool, I64, Type::Float(32)];
        let arguments = list(&types, |ty| self.number(ty));
        let mixed = self.assign(Kind::present(I64), &format!("call @host.mix({arguments})"));
        self.observe(&mixed);
        Some(())
    }

    pub fn call_host(&mut self) -> Option<()> {
        self.if_dynamic()?;
        self.declare_host();
        let name = self.dice.one_of(["keep", "relay", "swap", "swap"]);
        if name == "swap" {
            self.unless_worker()?;
        }
        let value = self.any_variable();
        let reads_slot = name == "swap" && self.dice.chance(50);
        // The first load must not stand in for the second.
        let read_slot = |this: &mut Self| {
            if reads_slot {
                let held = this.define(Kind::nullable(Type::Any), "load @host.slot");
                this.show(&held);
            }
        };
        read_slot(self);
        let result = self.define(Kind::nullable(Type::Any), &format!("call @host.{name}({value})"));
        read_slot(self);
        self.use_number_in(&result);
        Some(())
    }
}
