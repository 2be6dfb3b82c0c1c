//! The declarations of types, synonyms and classes, whose kinds are inferred together.

use super::{Checker, TypeVariable, annotation::visit};
use crate::{
    declare::Declared,
    environment::Entity,
    error::{Error, Result},
    resolved::Variable,
    ty::{Node, Ty},
};
use kikori_core::{ConId, Field, Shape, TyConId, TyVar, components};
use kikori_syntax::tree::{self, Binder, Ident, Module, Type, TypeKind};
use rustc_hash::FxHashMap;

/// The parameters of a declaration, and the kind of what it declares once it has them all.
struct Header {
    parameters: Vec<TypeVariable>,
    result: Ty,
}

impl Checker<'_> {
    pub(super) fn type_declarations(&mut self, module: &Module, declared: &Declared) -> Result<()> {
        let data = module.data.iter().zip(&declared.data);
        let classes = module.classes.iter().zip(&declared.classes);
        let synonyms = module.synonyms.iter().zip(&declared.synonyms);
        let data_names =
            data.clone().map(|(it, &id)| (Entity::Type(id), &it.name, &it.parameters[..]));
        let class_names = classes
            .clone()
            .map(|(it, &id)| (Entity::Type(id), &it.name, std::slice::from_ref(&it.parameter)));
        let synonym_names =
            synonyms.map(|(it, &id)| (Entity::Synonym(id), &it.name, &it.parameters[..]));
        let all: Vec<_> = data_names.chain(class_names).chain(synonym_names).collect();

        let mut headers = FxHashMap::default();
        for &(entity, _, parameters) in &all {
            headers.insert(entity, self.header(entity, parameters)?);
        }
        let mut header = |entity| headers.remove(&entity).expect("each declaration has a header");

        let definitions = module.synonyms.iter().map(|it| (&it.name, std::slice::from_ref(&it.ty)));
        for position in self.acyclic(definitions.collect())? {
            let (synonym, id) = (&module.synonyms[position], declared.synonyms[position]);
            let body = self.under(header(Entity::Synonym(id)), |this, _, kind| {
                this.polytype(&synonym.ty, kind)
            })?;
            self.frontend.synonyms[id].body = self.export(body, synonym.ty.span)?;
        }
        self.acyclic(module.classes.iter().map(|it| (&it.name, &it.context[..])).collect())?;
        for (class, &id) in classes {
            self.under(header(Entity::Type(id)), |this, parameters, _| {
                this.class_fields(class, id, parameters[0])
            })?;
            self.frontend.define_selectors(id, class.name.span)?;
        }
        for (data, &id) in data {
            self.under(header(Entity::Type(id)), |this, parameters, _| {
                let ids = this.frontend.constructors(id).to_vec();
                let mut constructors = data.constructors.iter().zip(ids);
                constructors.try_for_each(|(written, id)| {
                    this.scoped(|this| this.data_constructor(written, id, parameters))
                })
            })?;
            self.frontend.define_selectors(id, data.name.span)?;
        }
        all.iter().try_for_each(|&(entity, name, _)| self.settle_kind(entity, name))
    }

    fn header(&mut self, entity: Entity, binders: &[Binder]) -> Result<Header> {
        let (variables, kinds) = self.bind_rigid(binders, 0)?;
        let exported: Vec<TyVar> =
            variables.iter().map(|&it| self.types.export_variable(it)).collect();
        let mut result = self.star();
        match entity {
            Entity::Type(id) => self.frontend.program[id].parameters = exported,
            Entity::Synonym(id) => {
                self.frontend.synonyms[id].parameters = exported;
                result = self.types.unknown(0);
            }
            Entity::Value(_) | Entity::Constructor(_) => {}
        }
        let kind = match entity {
            Entity::Type(id) if self.frontend.is_class(id) => kinds[0],
            _ => self.types.function(&kinds, result),
        };
        self.kinds.insert(entity, kind);
        Ok(Header { parameters: std::mem::take(&mut self.type_variables), result })
    }

    /// Runs `inner` with a declaration's parameters in scope. It gets them, and the result's kind.
    fn under<T>(&mut self, header: Header, inner: impl FnOnce(&mut Self, &[Ty], Ty) -> T) -> T {
        self.scoped(|this| {
            let parameters: Vec<_> = header.parameters.iter().map(|it| it.ty).collect();
            this.type_variables.extend(header.parameters);
            inner(this, &parameters, header.result)
        })
    }

    /// An order of definitions in which each follows those that its types mention.
    fn acyclic(&self, definitions: Vec<(&Ident, &[Type])>) -> Result<Vec<usize>> {
        let own = |name| self.scope.own(crate::environment::Namespace::Types, name);
        let positions: FxHashMap<_, _> =
            definitions.iter().zip(0..).map(|(it, at)| (own(it.0), at)).collect();
        let mut mentions = vec![Vec::new(); definitions.len()];
        for ((_, types), mentions) in definitions.iter().zip(&mut mentions) {
            for ty in *types {
                visit(ty, &mut Vec::new(), &mut |part, _| {
                    if let TypeKind::Constructor(name) = &**part {
                        mentions.extend(positions.get(&self.type_name(name).ok()));
                    }
                });
            }
        }
        let alone = |component: Vec<usize>| match component[..] {
            [only] if !mentions[only].contains(&only) => Ok(only),
            _ => Err(Error::Cycle(definitions[component[0]].0.name.clone())
                .at(definitions[component[0]].0.span)),
        };
        components(&mentions).into_iter().map(alone).collect()
    }

    fn data_constructor(
        &mut self,
        written: &tree::Constructor,
        id: ConId,
        parameters: &[Ty],
    ) -> Result<()> {
        let (star, span) = (self.star(), written.name.span);
        let (existentials, _) = self.bind_rigid(&written.existentials, 0)?;
        let context = self.context(&written.context)?;
        let (mut types, mut fields) = (Vec::new(), Vec::new());
        for &constraint in &context {
            fields.push(Field { label: None, ty: self.export(constraint, span)?, strict: false });
        }
        for field in &written.fields {
            let ty = self.polytype(&field.ty, star)?;
            let label = field.label.as_ref().map(|label| label.name.clone());
            fields.push(Field { label, ty: self.export(ty, field.ty.span)?, strict: field.strict });
            types.push(ty);
        }
        let constructor = &mut self.frontend.program[id];
        constructor.existentials =
            existentials.iter().map(|&it| self.types.export_variable(it)).collect();
        constructor.fields = fields.into();

        let result = self.types.construct(constructor.tycon, parameters.iter().copied());
        let function = self.types.function(&types, result);
        let ty = self.types.forall([parameters, &existentials].concat(), context, function);
        self.constructors.insert(id, ty);
        self.export(ty, span).map(drop)
    }

    fn class_fields(&mut self, written: &tree::Class, class: TyConId, parameter: Ty) -> Result<()> {
        let info = self.frontend.info(class).clone();
        let constraint = self.types.construct(class, [parameter]);
        let mut types: Vec<_> =
            self.context(&written.context)?.into_iter().map(|it| (it, written.name.span)).collect();
        for (name, signature) in &written.body.signatures {
            let ty = self.signature(signature)?;
            let body = self.types.scheme(ty).body;
            if !self
                .types
                .collect(body, |node| matches!(node, Node::Rigid { .. }))
                .contains(&parameter)
            {
                return Err(Error::AmbiguousSignature(self.show(constraint)).at(name.span));
            }
            types.push((ty, name.span));
        }
        let mut fields = Vec::new();
        for (&selector, (ty, span)) in info.superclasses.iter().chain(&info.members).zip(types) {
            let label = Some(self.frontend.program[selector].name.clone());
            fields.push(Field { label, ty: self.export(ty, span)?, strict: false });
            let ty = self.types.forall(vec![parameter], vec![constraint], ty);
            self.declare(Variable::Global(selector), ty);
        }
        let dictionary = self.dictionary_constructor(class);
        self.frontend.program[dictionary].fields = fields.into();
        Ok(())
    }

    pub(super) fn dictionary_constructor(&self, class: TyConId) -> ConId {
        let Shape::Class(dictionary) = self.frontend.program[class].shape else {
            unreachable!("only a class is applied in a constraint")
        };
        dictionary
    }

    /// Records a kind. It is polymorphic in what nothing has decided.
    fn settle_kind(&mut self, entity: Entity, name: &Ident) -> Result<()> {
        let kind = self.kinds[&entity];
        let mut unknowns = self
            .types
            .collect(kind, |node| matches!(node, Node::Unknown { .. } | Node::Rigid { .. }));
        unknowns.sort();
        unknowns.dedup();
        unknowns.iter().for_each(|&unknown| self.types.make_rigid(unknown, 0));
        let kind = self.types.forall(unknowns, Vec::new(), kind);
        self.kinds.insert(entity, kind);
        let kind = self.export(kind, name.span)?;
        match entity {
            Entity::Synonym(id) => self.frontend.synonyms[id].kind = kind,
            Entity::Type(id) => self.frontend.info_mut(id).kind = Some(kind),
            Entity::Value(_) | Entity::Constructor(_) => {}
        }
        Ok(())
    }
}
