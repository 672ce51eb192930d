//! Textures and materials as a scene without mipmaps draws them. Each is made once, so that what
//! was one texture stays one.

use super::memo::Memo;
use crate::Arc;
use crate::draw::{Mipmaps, Pbr, Texture};

#[derive(Debug, Default)]
pub(super) struct BaseFilters {
    textures: Memo<Texture, (), Arc<Texture>>,
    materials: Memo<Pbr, (), Arc<Pbr>>,
}

impl BaseFilters {
    pub fn sweep(&mut self) {
        self.materials.sweep();
        self.textures.sweep();
    }

    pub fn texture(&mut self, texture: &Arc<Texture>) -> Arc<Texture> {
        if texture.mipmaps == Mipmaps::None {
            return texture.clone();
        }
        let copy = || {
            let (mipmaps, mipmaps_dropped) = (Mipmaps::None, true);
            Arc::new(Texture { mipmaps, mipmaps_dropped, ..Texture::clone(texture) })
        };
        self.textures.get(texture, (), copy).clone()
    }

    pub fn material(&mut self, pbr: &Arc<Pbr>) -> Arc<Pbr> {
        let mut copy = Pbr::clone(pbr);
        for (role, map) in pbr.maps() {
            let mut map = map.clone();
            map.texture = self.texture(&map.texture);
            copy.set_map(role, map);
        }
        self.materials.get(pbr, (), || Arc::new(copy)).clone()
    }
}
