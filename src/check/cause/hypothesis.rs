//! A cause, with the edit that it stands for.

use super::{
    Cause,
    drawing::Drawing,
    edit::{self, Scope},
};
use crate::draw::{DrawList, Name};

type Edit = dyn Fn(&mut Drawing) -> bool + Send + Sync;

pub(super) struct Hypothesis {
    /// Several where settings were fitted together. Their flags are yet to be tried.
    pub causes: Vec<Cause>,
    /// Says whether it changed anything.
    edit: Box<Edit>,
    /// Whether the edit holds only at the witnesses that it was made for.
    pub is_local: bool,
}

impl Hypothesis {
    pub fn new(cause: Cause, edit: impl Fn(&mut Drawing) -> bool + Send + Sync + 'static) -> Self {
        Self { causes: vec![cause], edit: Box::new(edit), is_local: false }
    }

    /// A fault in a part of `list`. `words` follow that part's name.
    pub fn within(
        list: &DrawList,
        scope: &Scope,
        (kind, words): (&'static str, &str),
        edit: impl Fn(&mut DrawList, &Scope) -> bool + Send + Sync + 'static,
    ) -> Self {
        let (subject, scope) = (Subject::of(list, scope), scope.clone());
        Self::new(subject.cause(kind, words), move |drawing| edit(&mut drawing.list, &scope))
    }

    /// `None` if it has nothing to act on.
    pub fn applied(&self, to: &Drawing) -> Option<Drawing> {
        let mut drawing = to.clone();
        (self.edit)(&mut drawing).then_some(drawing)
    }
}

/// What a message calls a part of the list.
pub(super) struct Subject {
    pub name: String,
    object: Option<Name>,
    draw_call: Option<u32>,
}

impl Subject {
    pub fn of(list: &DrawList, scope: &Scope) -> Self {
        let items = scope.items(list);
        let (Some(first), Some(last)) = (items.clone().next(), items.clone().next_back()) else {
            return Self { name: "the frame".to_owned(), object: None, draw_call: None };
        };
        let (item, call) = (&list.items()[first], list.items()[first].call);
        let owner = |item: usize, triangle| edit::owner(list, item as u32, triangle);
        let [from, to] = match *scope {
            Scope::Triangles(_, ends) => ends,
            _ => [item.triangles.start, list.items()[last].triangles.end],
        };
        let (object, instance) = owner(first, from);
        let is_alone = owner(last, to.saturating_sub(1)).0 == object
            && items
                .clone()
                .all(|at| at == first || owner(at, list.items()[at].triangles.start).0 == object);
        let name = match scope {
            Scope::All => "the frame".to_owned(),
            Scope::Call(_) if is_alone => format!("draw call {call} ({object:?})"),
            Scope::Call(_) => format!("draw call {call} ({object:?} and others)"),
            Scope::Triangles(..) if (from..to) != item.triangles => {
                let number = list.provenance(item.id(from)).map_or(from, |source| source.triangle);
                let part = if to - from == 1 { "triangle" } else { "the quad at triangle" };
                format!("{part} {number} of {}", placed(object, instance))
            }
            _ if is_alone => placed(object, instance),
            _ => format!("the mesh that {object:?} is merged into"),
        };
        let draw_call = (*scope != Scope::All).then_some(call);
        Self { name, object: is_alone.then(|| object.clone()), draw_call }
    }

    pub fn cause(&self, kind: &'static str, words: &str) -> Cause {
        let cause = Cause::new(kind, format!("{} {words}", self.name));
        Cause { object: self.object.clone(), draw_call: self.draw_call, ..cause }
    }
}

/// An object's name in a message.
pub(super) fn placed(object: &Name, instance: Option<u32>) -> String {
    match instance {
        Some(index) => format!("instance {index} of {object:?}"),
        None => format!("{object:?}"),
    }
}
