//! Counts the lines that `display` would write, without writing them.

use super::{Class, Function, Module};

impl Module {
    /// Gives each function and statement its line in the text, which are the spans that outlive
    /// resolution. The tree must have no comments.
    pub fn number_lines(&mut self) {
        let classes = self.classes.iter().map(Class::line_count);
        let paragraphs = classes.chain([self.statics.len(), self.externs.len()]);
        // An empty line follows each paragraph.
        let before: usize = paragraphs.filter(|&lines| lines > 0).map(|lines| lines + 1).sum();
        let mut line = before as u32;
        for function in &mut self.functions {
            line += 1;
            function.name.span.line = line;
            function.number_statements();
            // The last two are the closing brace and the empty line.
            line += (function.label_count() + function.statement_count() + 2) as u32;
        }
    }
}

impl Function {
    /// Numbers the statements on from the line of the function's name.
    pub(super) fn number_statements(&mut self) {
        let mut line = self.name.span.line;
        for block in &mut self.blocks {
            line += u32::from(block.label.is_some());
            for statement in &mut block.statements {
                line += 1;
                statement.span.line = line;
            }
        }
    }
}

impl Class {
    fn line_count(&self) -> usize {
        match self.fields.len() + self.methods.len() {
            0 => 1,
            members => members + 2,
        }
    }
}
