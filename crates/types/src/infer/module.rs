//! The order in which the parts of a module are checked.

use super::{
    Checker,
    application::apply,
    instance::{Instance, Source},
};
use crate::{
    MOST_ERRORS,
    declare::Declared,
    environment::{Entity, Namespace},
    error::{Error, Result, unless_any},
    resolve::Resolver,
    resolved::{Group, Method, Rule, Variable},
    ty::Ty,
    typed::Binding,
};
use kikori_core::{Body, Expr, GlobalId, Type, builtin};
use kikori_diagnostic::{Diagnostic, Span};
use kikori_syntax::tree::{Foreign, Ident, Module};

/// The code of a module, with its names resolved.
struct Code<'m> {
    groups: Vec<Group>,
    /// One list for each class.
    defaults: Vec<Vec<Method>>,
    /// One list for each instance.
    methods: Vec<Vec<Method>>,
    rules: Vec<Rule<'m>>,
}

impl Checker<'_> {
    /// Gives the module's globals their types and bodies, adds its rules, and gives its warnings.
    pub fn module<'m>(
        mut self,
        module: &'m Module,
        declared: &Declared,
    ) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let (instances, default_types) =
            self.declarations(module, declared).map_err(|error| vec![error])?;
        let code = self.resolve(module, declared, &instances)?;
        for binding in code.groups.iter().flat_map(|group| &group.steps).flatten() {
            self.attempt(binding.value.span, |this| this.declare_signature(binding));
        }
        self.stop_at_errors()?;

        let (mut bindings, mut warnings) = (self.top_level(&code.groups), Vec::new());
        for (&class, methods) in declared.classes.iter().zip(&code.defaults) {
            self.default_methods(class, methods, &mut bindings);
        }
        for (instance, methods) in instances.iter().zip(&code.methods) {
            self.instance(instance, methods, &mut bindings);
        }
        let check = |rule: &Rule<'m>| {
            self.attempt(rule.syntax.span, |this| this.rule(rule, &mut warnings))?
        };
        let rules: Vec<_> = code.rules.iter().filter_map(check).collect();
        self.check_main(module);
        self.stop_at_errors()?;

        self.finish_constraints(&default_types).map_err(|error| vec![error])?;
        let mut desugarer = self.desugarer();
        bindings
            .into_iter()
            .try_for_each(|binding| desugarer.define(&binding))
            .map_err(|error| vec![error])?;
        unless_any(
            rules.iter().filter_map(|rule| desugarer.add_rule(rule).err()).collect(),
            warnings,
        )
    }

    fn stop_at_errors(&mut self) -> Result<(), Vec<Diagnostic>> {
        unless_any(std::mem::take(&mut self.errors), ())
    }

    /// All that code needs to know first. It gives the instances, and the types to default to.
    fn declarations<'m>(
        &mut self,
        module: &'m Module,
        declared: &Declared,
    ) -> Result<(Vec<Instance<'m>>, Vec<Ty>)> {
        self.type_declarations(module, declared)?;
        for (foreign, &id) in module.foreigns.iter().zip(&declared.foreigns) {
            self.foreign(foreign, id)?;
        }
        Ok((self.instance_heads(module, declared)?, self.default_types(module)?))
    }

    fn foreign(&mut self, foreign: &Foreign, id: GlobalId) -> Result<()> {
        let (ty, span) = (self.signature(&foreign.ty)?, foreign.name.span);
        self.declare(Variable::Global(id), ty);
        self.frontend.program[id].ty = self.export(ty, span)?.into();
        self.frontend.program[id].body = match foreign.primitive {
            true => {
                Body::Primitive(foreign.entity.parse().map_err(|it| Error::Primitive(it).at(span))?)
            }
            false => Body::Native(foreign.entity.clone()),
        };
        Ok(())
    }

    fn standard_defaults(&mut self) -> Vec<Ty> {
        vec![self.types.con(builtin::INTEGER), self.types.con(builtin::DOUBLE)]
    }

    fn default_types(&mut self, module: &Module) -> Result<Vec<Ty>> {
        let written = match &module.defaults[..] {
            [] => return Ok(self.standard_defaults()),
            [only] => only,
            [_, second, ..] => {
                return Err(Error::Misplaced("a second `default` declaration").at(second.span));
            }
        };
        let numeric = |written| {
            let star = self.star();
            let ty = self.monotype(written, star)?;
            self.want_standard("Num", ty, written.span).map(|_| ty)
        };
        written.iter().map(numeric).collect()
    }

    fn resolve<'m>(
        &mut self,
        module: &'m Module,
        declared: &Declared,
        instances: &[Instance],
    ) -> Result<Code<'m>, Vec<Diagnostic>> {
        fn all<T>(
            errors: &mut Vec<Diagnostic>,
            outcomes: impl Iterator<Item = Result<T>>,
        ) -> Vec<T> {
            let some = |outcome: Result<T>| outcome.map_err(|error| errors.push(error)).ok();
            let mut failures = 0;
            let few = |outcome: &Result<T>| {
                failures += usize::from(outcome.is_err());
                failures <= MOST_ERRORS
            };
            outcomes.take_while(few).filter_map(some).collect()
        }
        let (mut resolver, mut errors) =
            (Resolver::new(self.frontend, self.scope, &mut self.supply), Vec::new());
        let groups = resolver
            .top_level(&module.declarations, declared)
            .map_err(|found| errors = found)
            .unwrap_or_default();
        let classes = module.classes.iter().zip(&declared.classes);
        let defaults =
            all(&mut errors, classes.map(|(class, &id)| resolver.methods(id, &class.body, &[])));
        let methods = instances.iter().map(|instance| match instance.source {
            Source::Written(body) => resolver.methods(instance.class, body, &body.signatures),
            Source::Derived(request) => request.methods(resolver.at(request.span)),
            Source::Borrowed(_) => Ok(Vec::new()),
        });
        let methods = all(&mut errors, methods);
        let rules = all(&mut errors, module.rules.iter().map(|rule| resolver.rule(rule)));
        unless_any(errors, Code { groups, defaults, methods, rules })
    }

    fn top_level(&mut self, groups: &[Group]) -> Vec<Binding> {
        let mut bindings = Vec::new();
        let anything = self.types.rigid(0, None);
        let anything = self.types.forall(vec![anything], Vec::new(), anything);
        for (step, recursive) in
            groups.iter().flat_map(|it| it.steps.iter().map(|step| (step, it.recursive)))
        {
            match self.attempt(step[0].value.span, |this| this.step(step, recursive)) {
                Some(checked) => bindings.extend(checked),
                // A binding in error fits every use, so that it causes no further errors.
                None => step
                    .iter()
                    .filter(|it| it.signature.is_none())
                    .for_each(|it| self.declare(it.variable, anything)),
            }
        }
        bindings
    }

    fn check_main(&mut self, module: &Module) {
        if &*module.name.name == "Main"
            && let Some(Entity::Value(main)) =
                self.scope.own(Namespace::Values, &Ident::new("main", Span::NONE))
        {
            let span = self.frontend.program[main].span;
            self.attempt(span, |this| {
                let (mut ty, result) = (this.typing(Variable::Global(main)).ty, this.unknown());
                if this.types.scheme(ty).context.is_empty() {
                    ty = this.instantiate(ty, &[], &mut Vec::new(), span)?;
                }
                let action = this.types.construct(builtin::IO, [result]);
                this.unify(action, ty, span)
            });
        }
    }

    /// The type and Core of a global at some types, with its dictionaries.
    pub fn instance_of(mut self, global: GlobalId, types: &[Type]) -> Result<(Type, Expr)> {
        let (span, mut arguments) = (self.frontend.program[global].span, Vec::new());
        let types: Vec<_> = types.iter().map(|ty| self.import(ty, [])).collect();
        let (function, ty) = self.variable(Variable::Global(global), span)?;
        let ty = self.instantiate(ty, &types, &mut arguments, span)?;
        let defaults = self.standard_defaults();
        self.finish_constraints(&defaults)?;
        let mut desugarer = self.desugarer();
        Ok((desugarer.ty(ty, span)?, desugarer.expr(&apply(function, arguments, span))?))
    }
}
