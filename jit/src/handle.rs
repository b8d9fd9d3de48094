//! The host's hold on an object. Values and errors both carry one.

use unbar_runtime::Root;

/// Keeps an object of one VM alive, and follows it when it moves.
///
/// It can be cloned, sent and dropped anywhere. Only that VM accepts it.
#[derive(Clone, Debug)]
pub struct Handle(pub(crate) Root);
