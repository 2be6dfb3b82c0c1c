//! Warnings about rules that may never fire.

use super::{Index, LeftSide, Pattern, closed};
use crate::{
    Activation, ExprKind, GlobalId, ModuleId, Program, Role, Rule,
    optimise::{Phase, session::visible_modules},
};
use kikori_diagnostic::Diagnostic;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Warns of each of a module's rules that inlining or another rule may get ahead of.
pub fn rule_warnings(program: &Program, module: ModuleId) -> Vec<Diagnostic> {
    let own = program.rules.iter().enumerate().filter(|(_, rule)| rule.module == module);
    let own: Vec<_> = own.filter(|(_, rule)| rule.activation != Activation::Never).collect();
    if own.is_empty() {
        return Vec::new();
    }
    let mut review = Review {
        program,
        index: Index::new(program),
        visible: visible_modules(program, module),
        recursive: FxHashMap::default(),
        patterns: FxHashMap::default(),
    };
    let mut warnings = Vec::new();
    for (position, rule) in own {
        let mut functions = rule.equation.left.globals().into_iter();
        warnings.extend(functions.find_map(|function| review.inlined_first(rule, function)));
        warnings.extend(review.shadowed(position, rule));
    }
    warnings
}

struct Review<'a> {
    program: &'a Program,
    index: Index,
    visible: Vec<bool>,
    recursive: FxHashMap<GlobalId, bool>,
    patterns: FxHashMap<usize, Rc<Pattern>>,
}

impl Review<'_> {
    fn inlined_first(&mut self, rule: &Rule, id: GlobalId) -> Option<Diagnostic> {
        let function = &self.program[id];
        let inlined = function.inlining.activation.start()?;
        let body = function.written().filter(|_| function.role == Role::Declared)?;
        let is_recursive = || body.globals().contains(&id);
        if inlined > rule.activation.start()?
            || *self.recursive.entry(id).or_insert_with(is_recursive)
        {
            return None;
        }
        let name = &function.name;
        let message =
            format!("rule \"{}\" may never fire because `{name}` might inline first", rule.name);
        let advice = match rule.activation.start() {
            _ if function.span.is_none() => format!(
                "call `{name}` from a function of your own that is NOINLINE, and match on that"
            ),
            Some(Phase::Initial | Phase::Two) => {
                format!("add {{-# NOINLINE [1] {name} #-}} or {{-# INLINE [1] {name} #-}}")
            }
            Some(Phase::One) => {
                format!("add {{-# NOINLINE [0] {name} #-}} or {{-# INLINE [0] {name} #-}}")
            }
            _ => format!("add {{-# NOINLINE {name} #-}}"),
        };
        Some(Diagnostic::warning(rule.span, message).note(advice))
    }

    fn pattern(&mut self, rule: usize) -> Rc<Pattern> {
        let (program, equation) = (self.program, &*self.program.rules[rule].equation);
        let make =
            || Rc::new(Pattern::new(program, equation, &closed(program, equation, &equation.left)));
        self.patterns.entry(rule).or_insert_with(make).clone()
    }

    /// Finds a rule that rewrites the left side, or a part of it, before this one can match.
    fn shadowed(&mut self, position: usize, rule: &Rule) -> Option<Diagnostic> {
        let program = self.program;
        let ours = self.pattern(position);
        let start = rule.activation.start()?;
        let mut calls = vec![&ours.call];
        while let Some(call) = calls.pop() {
            let is_whole = std::ptr::eq(call, &ours.call);
            let (head, arguments) = call.spine();
            match *head.kind {
                ExprKind::Global(_) | ExprKind::Con(_) | ExprKind::Local(_) => {
                    calls.extend(call.operands())
                }
                _ => call.for_each_child(|child| calls.push(child)),
            }
            let ExprKind::Global(head) = *head.kind else { continue };
            let Some(rules) = self.index.head(program, head) else { continue };
            let target = &mut LeftSide { program, pattern: &ours };
            for other in
                rules.candidates(&arguments, target).into_iter().filter(|&it| it != position)
            {
                let rival = &program.rules[other];
                let Some(rival_start) = rival.activation.start() else { continue };
                let theirs = self.pattern(other);
                if !self.visible[rival.module.0 as usize]
                    || rival_start > start
                    || super::match_call(&theirs, &arguments, target).is_err()
                {
                    continue;
                }
                // In one phase the more specific of two rules wins, and the earlier of equals.
                let is_equal = || ours.covers(&theirs, program);
                if !is_whole
                    || rival_start < start
                    || (other < position && !rival.span.is_none() && is_equal())
                {
                    let message = format!(
                        "rule \"{}\" may never fire because rule \"{}\" might fire first",
                        rule.name, rival.name
                    );
                    let note = format!("\"{}\" is defined at {}", rival.name, rival.place);
                    return Some(Diagnostic::warning(rule.span, message).note(note));
                }
            }
        }
        None
    }
}
