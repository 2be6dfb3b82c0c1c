//! Instances, written and derived, and the default methods of classes.

use super::{Checker, application::apply};
use crate::{
    declare::Declared,
    derive::Derivation,
    environment::Entity,
    error::{Error, Result},
    resolved::{Method, Variable},
    ty::{Fit, Node, Ty},
    typed::{Argument, Binding, Generalisation, Term, TermKind},
};
use kikori_core::{GlobalId, Name, Role, TyConId, Type};
use kikori_diagnostic::Span;
use kikori_syntax::tree::{Data, Declarations, Ident, Instance as Written, Module};
use rustc_hash::FxHashSet;

pub(super) struct Instance<'m> {
    global: GlobalId,
    pub class: TyConId,
    pub source: Source<'m>,
    span: Span,
}

pub(super) enum Source<'m> {
    Written(&'m Declarations),
    Derived(Derivation),
    /// A newtype's, from that of the type which it wraps.
    Borrowed(Derivation),
}

impl Checker<'_> {
    /// Makes every instance of the module known to the solver.
    pub(super) fn instance_heads<'m>(
        &mut self,
        module: &'m Module,
        declared: &Declared,
    ) -> Result<Vec<Instance<'m>>> {
        let written = module.instances.iter().map(|written| self.written_instance(written));
        let mut instances = written.collect::<Result<Vec<_>>>()?;
        let first_derived = instances.len();
        for (data, &tycon) in module.data.iter().zip(&declared.data) {
            for class in &data.deriving {
                instances.push(self.scoped(|this| this.derived_instance(data, tycon, class))?);
            }
        }
        // Contexts only grow, and only so many plain constraints exist, so this ends. Going
        // back and forth settles a chain of types in a few passes, whichever way it was written.
        let (mut derived, mut changed) = (Vec::from_iter(&instances[first_derived..]), true);
        while std::mem::take(&mut changed) {
            for instance in &derived {
                changed |= self.grow_context(instance)?;
            }
            derived.reverse();
        }
        Ok(instances)
    }

    fn written_instance<'m>(&mut self, written: &'m Written) -> Result<Instance<'m>> {
        let span = written.head.span;
        let ty = self.quantified(&written.head, Self::constraint)?;
        let scheme = self.types.scheme(ty);
        let head = self.types.collect(scheme.body, |node| !matches!(node, Node::App(..)));
        for &constraint in &scheme.context {
            let leaves = self.types.collect(constraint, |node| !matches!(node, Node::App(..)));
            let count =
                |within: &[Ty], variable| within.iter().filter(|&it| it == variable).count();
            if leaves.len() >= head.len()
                || scheme.variables.iter().any(|it| count(&leaves, it) > count(&head, it))
            {
                let note = format!("`{}` must be smaller than the instance", self.show(constraint));
                return Err(Error::Unsupported("UndecidableInstances").at(span).note(note));
            }
        }
        let (class, argument) = self.types.as_constraint(scheme.body);
        let source = match (&written.body, self.types.head(argument)) {
            (Some(body), _) => match body.fixities.first() {
                Some((name, _)) => {
                    return Err(Error::Misplaced("a fixity declaration").at(name.span));
                }
                None => Source::Written(body),
            },
            (None, Some(tycon)) => self.derivation(Derivation { class, tycon, span }),
            (None, None) => return Err(Error::Misplaced("a type variable").at(span)),
        };
        self.add_instance(ty, source, span)
    }

    fn derivation(&self, request: Derivation) -> Source<'static> {
        if request.is_borrowed(self.frontend) {
            Source::Borrowed(request)
        } else {
            Source::Derived(request)
        }
    }

    /// An instance from a `deriving` clause, with no context yet.
    fn derived_instance(
        &mut self,
        data: &Data,
        tycon: TyConId,
        class: &Ident,
    ) -> Result<Instance<'static>> {
        let (span, class) = (class.span, self.class(class)?);
        let (mut parameters, _) = self.bind_rigid(&data.parameters, 0)?;
        let class_kind = self.kind_of(Entity::Type(class));
        let (mut arrows, mut kind) = (class_kind, self.kind_of(Entity::Type(tycon)));
        while let Some((_, rest)) = self.types.as_function(arrows) {
            parameters.pop();
            arrows = rest;
        }
        for _ in &parameters {
            kind = self.types.as_function(kind).map_or(kind, |(_, rest)| rest);
        }
        let ty = self.types.construct(tycon, parameters.iter().copied());
        self.unify_kinds(ty, class_kind, kind, span)?;
        let head = self.types.construct(class, [ty]);
        let ty = self.types.forall(parameters, Vec::new(), head);
        self.add_instance(ty, self.derivation(Derivation { class, tycon, span }), span)
    }

    fn add_instance<'m>(&mut self, ty: Ty, source: Source<'m>, span: Span) -> Result<Instance<'m>> {
        let (scheme, module) = (self.types.scheme(ty), self.scope.module);
        let (class, argument) = self.types.as_constraint(scheme.body);
        if self.frontend.standard_name(Entity::Type(class)) == "Unbox"
            && !self.frontend.is_library(module)
        {
            return Err(Error::UnboxInstance.at(span));
        }
        let (head, program) = (self.types.head(argument), &self.frontend.program);
        let type_name = head.map_or("", |head| &program[head].name);
        let name = format!("$f{}{type_name}", program[class].name);
        let global = self.frontend.add_global(name.into(), module, span, Role::Instance);
        self.declare(Variable::Global(global), ty);
        for other in self.candidates(scheme.body) {
            let theirs = self.typing(Variable::Global(other)).ty;
            let theirs = self.types.scheme(theirs).body;
            if self.fit(other, scheme.body).0 == Fit::Yes && self.fit(global, theirs).0 == Fit::Yes
            {
                return Err(Error::DuplicateInstance(self.show(scheme.body)).at(span));
            }
        }
        self.frontend.instances.entry((class, head)).or_default().push(global);
        Ok(Instance { global, class, source, span })
    }

    /// Adds to a derived instance's context what its fields and superclasses need, and says
    /// whether there was anything to add.
    fn grow_context(&mut self, instance: &Instance) -> Result<bool> {
        let variable = Variable::Global(instance.global);
        let ty = self.typing(variable).ty;
        let scheme = self.types.scheme(ty);
        let (class, argument) = self.types.as_constraint(scheme.body);
        let required = match instance.source {
            Source::Written(_) => Vec::new(),
            Source::Borrowed(request) => vec![self.representation(request, argument)?],
            Source::Derived(request) => {
                let parameters = self.frontend.program[request.tycon].parameters.clone();
                let free = parameters.into_iter().zip(scheme.variables.iter().copied());
                let required = request.requirements(self.frontend)?;
                required.iter().map(|ty| self.import(ty, free.clone())).collect()
            }
        };
        let mut needs: Vec<_> =
            required.into_iter().map(|ty| self.types.construct(class, [ty])).collect();
        needs.extend(self.superclasses(scheme.body).into_iter().map(|(_, implied)| implied));
        let mut context = scheme.context.clone();
        for need in needs {
            for left in self.residue(need, instance.span)? {
                let (_, ty) = self.types.as_constraint(left.constraint);
                if !self.is_distinct_variables(ty) {
                    let note = format!("it is needed to derive `{}`", self.show(scheme.body));
                    return Err(Error::NoInstance(self.show(left.constraint))
                        .at(instance.span)
                        .note(note));
                }
                context.push(left.constraint);
            }
        }
        let context = self.minimal(context);
        let changed = context != scheme.context;
        let ty = self.types.forall(scheme.variables.clone(), context, scheme.body);
        self.declare(variable, ty);
        Ok(changed)
    }

    /// Whether a type, such as `a` or `f a`, is plain enough for a derived context.
    fn is_distinct_variables(&mut self, ty: Ty) -> bool {
        let leaves = self.types.collect(ty, |node| !matches!(node, Node::App(..)));
        let mut seen = FxHashSet::default();
        leaves
            .into_iter()
            .all(|leaf| matches!(self.types.node(leaf), Node::Rigid { .. }) && seen.insert(leaf))
    }

    /// The type that a newtype wraps, without the last arguments that `ty` is without.
    fn representation(&mut self, request: Derivation, ty: Ty) -> Result<Ty> {
        let (_, arguments) = self.types.spine(ty);
        let parameters = self.frontend.program[request.tycon].parameters.clone();
        let wrapper = self.frontend.constructors(request.tycon)[0];
        let mut wrapped = self.frontend.fields(wrapper)[0].ty.clone();
        for &last in parameters[arguments.len().min(parameters.len())..].iter().rev() {
            wrapped = match &wrapped {
                Type::App(pair) if pair.1 == Type::Var(last) && !pair.0.mentions(last) => {
                    pair.0.clone()
                }
                _ => {
                    return Err(request.refuse(
                        self.frontend,
                        "the wrapped type does not end with the last parameter",
                    ));
                }
            };
        }
        Ok(self.import(&wrapped, parameters.into_iter().zip(arguments)))
    }

    /// Runs `inner` inside a scheme's variables and context, which all its bindings will take.
    fn inside<T>(&mut self, ty: Ty, inner: impl FnOnce(&mut Self, usize, Ty) -> T) -> T {
        self.scoped(|this| {
            let mut opened = Generalisation::default();
            let body = this.open(ty, true, &mut opened);
            this.generalisations.push(opened);
            inner(this, this.generalisations.len() - 1, body)
        })
    }

    /// A new global for one field of a dictionary.
    fn member_global(&mut self, selector: GlobalId, span: Span) -> (GlobalId, Name) {
        let name = self.frontend.program[selector].name.clone();
        (self.frontend.add_global(name.clone(), self.scope.module, span, Role::Generated), name)
    }

    pub(super) fn default_methods(
        &mut self,
        class: TyConId,
        methods: &[Method],
        to: &mut Vec<Binding>,
    ) {
        for method in methods {
            let ty = self.typing(Variable::Global(method.selector)).ty;
            let (global, name) = self.member_global(method.selector, method.span);
            self.frontend.program[global].inlining = method.inlining;
            self.frontend.info_mut(class).defaults.push((method.selector, global));
            to.extend(self.inside(ty, |this, group, ty| {
                let value = this.attempt(method.span, |this| this.check(&method.value, ty))?;
                Some(Binding {
                    variable: Variable::Global(global),
                    name,
                    ty,
                    generalisation: Some(group),
                    value,
                })
            }));
        }
    }

    /// A global for each field of the dictionary, and the dictionary that is made of them.
    pub(super) fn instance(
        &mut self,
        instance: &Instance,
        methods: &[Method],
        to: &mut Vec<Binding>,
    ) {
        let Instance { global, class, span, .. } = *instance;
        let (ty, info) =
            (self.typing(Variable::Global(global)).ty, self.frontend.info(class).clone());
        self.inside(ty, |this, group, head| {
            let (_, argument) = this.types.as_constraint(head);
            let mut define = |global, name, ty, value| {
                let variable = Variable::Global(global);
                to.push(Binding { variable, name, ty, generalisation: Some(group), value });
                Argument::Value(Term::new(TermKind::Generalised(variable, group, None), span))
            };
            let mut fields = vec![Argument::Type(argument)];
            for (field, &selector) in info.superclasses.iter().chain(&info.members).enumerate() {
                let ty = this.dictionary_field(class, argument, field);
                let method = methods.iter().find(|method| method.selector == selector);
                let span = method.map_or(span, |method| method.span);
                let (global, name) = this.member_global(selector, span);
                let value = this.attempt(span, |this| match method {
                    Some(method) => {
                        this.frontend.program[global].inlining = method.inlining;
                        this.check(&method.value, ty)
                    }
                    None if field < info.superclasses.len() => {
                        Ok(Term::new(TermKind::Dictionary(this.want(ty, span)), span))
                    }
                    None => this.unwritten_method(instance, head, (field, selector), global),
                });
                fields.extend(value.map(|value| define(global, name, ty, value)));
            }
            let constructor =
                Term::new(TermKind::Constructor(this.dictionary_constructor(class)), span);
            define(
                global,
                this.frontend.program[global].name.clone(),
                head,
                apply(constructor, fields, span),
            );
        });
    }

    /// A method that is borrowed, or left to the class's default, or missing.
    fn unwritten_method(
        &mut self,
        &Instance { class, span, ref source, .. }: &Instance,
        head: Ty,
        (field, selector): (usize, GlobalId),
        global: GlobalId,
    ) -> Result<Term> {
        let (_, argument) = self.types.as_constraint(head);
        let ty = self.dictionary_field(class, argument, field);
        let call = |this: &mut Self, function, at: Ty| {
            let constraint = this.types.construct(class, [at]);
            let arguments =
                vec![Argument::Type(at), Argument::Dictionary(this.want(constraint, span))];
            apply(Term::new(TermKind::Variable(Variable::Global(function)), span), arguments, span)
        };
        if let Source::Borrowed(request) = *source {
            let wrapped = self.representation(request, argument)?;
            let from = self.dictionary_field(class, wrapped, field);
            return Ok(Term::new(TermKind::Cast(call(self, selector, wrapped), from, ty), span));
        }
        if let Some(&(_, default)) =
            self.frontend.info(class).defaults.iter().find(|it| it.0 == selector)
        {
            self.frontend.program[global].inlining = self.frontend.program[default].inlining;
            return Ok(call(self, default, argument));
        }
        let instance = self.show(head);
        let cause = format!(
            "the instance {instance} does not define {}",
            self.frontend.program[selector].name
        );
        Ok(Term::new(TermKind::Failure(ty, cause.into()), span))
    }
}
