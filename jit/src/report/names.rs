//! The program's names for the runtime's classes, offsets and calls.

use unbar_runtime::Calls;
use unbar_runtime::abi::ClassId;
use unbar_runtime::findings::Link;

use crate::Location;
use crate::api::Modules;

impl Modules {
    pub(super) fn class_name(&self, class: ClassId) -> String {
        let ty = self.declarations().numbered_type(class);
        ty.map_or_else(|| "(statics)".into(), |ty| self.type_name(ty))
    }

    /// What leads out of an object of that class. An element has no name but `[]`.
    pub(super) fn link_name(&self, class: ClassId, link: Link) -> String {
        match link {
            // The runtime's own fields have none, and neither have a later module's private statics.
            Link::Field(offset) => self.field_name(class, offset).unwrap_or("(unnamed)".into()),
            Link::Element(_) => "[]".into(),
            Link::Variable => "(variable)".into(),
            Link::WeakKey => "(key)".into(),
            Link::WeakValue => "(value)".into(),
        }
    }

    fn field_name(&self, class: ClassId, offset: u32) -> Option<String> {
        let declared = self.declarations();
        let found = match declared.numbered_type(class) {
            None => {
                declared.statics.values().map(|(field, _)| field).find(|it| it.offset == offset)
            }
            Some(ty) => (declared.classes.ancestors(ty.as_class()?))
                .flat_map(|class| &declared.classes[class].fields)
                .map(|id| &declared.fields[id.as_u32() as usize])
                .find(|field| field.offset == offset),
        };
        found.map(|field| field.name.clone())
    }

    /// The function that has the frame of this call. It may have inlined the one that made it.
    pub(super) fn frame_owner(&self, call: &Calls) -> Option<Location> {
        self.program.loaded().backtrace(call).last()
    }
}
