//! Lists that many items have in common. The bundles of one issuer pass the same checks under the
//! same key, and a copy for each would be most of a large run's memory.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use crate::parallel::lock;

/// A list that is copied only when it is changed.
#[derive(Clone, Debug)]
pub struct Shared<T>(Arc<Vec<T>>);

/// The lists that were made last. They change how memory is used, and never a value.
pub struct Recent<T>(Mutex<VecDeque<Shared<T>>>);

impl<T: Clone + PartialEq> Recent<T> {
    const KEPT: usize = 32;
    /// A longer list is some failure's own, and must not outlive its report.
    const LONGEST: usize = 64;

    pub const fn new() -> Self {
        Self(Mutex::new(VecDeque::new()))
    }

    pub fn share(&self, mut list: Vec<T>) -> Shared<T> {
        let mut recent = lock(&self.0);
        if let Some(same) = recent.iter().find(|other| ***other == list) {
            return same.clone();
        }
        list.shrink_to_fit();
        let new = Shared::from(list);
        if new.len() <= Self::LONGEST {
            recent.truncate(Self::KEPT - 1);
            recent.push_front(new.clone());
        }
        new
    }

    /// Adds to a list. A long one grows in place, so that many additions take linear time.
    pub fn extend(&self, list: &mut Shared<T>, more: impl IntoIterator<Item = T>) {
        if list.len() > Self::LONGEST {
            list.extend(more);
        } else {
            *list = self.share(list.iter().cloned().chain(more).collect());
        }
    }
}

impl<T> From<Vec<T>> for Shared<T> {
    fn from(list: Vec<T>) -> Self {
        Self(Arc::new(list))
    }
}

impl<T> Deref for Shared<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T: Clone> DerefMut for Shared<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        Arc::make_mut(&mut self.0)
    }
}

impl<T: serde::Serialize> serde::Serialize for Shared<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.as_slice().serialize(serializer)
    }
}
