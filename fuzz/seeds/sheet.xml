<TextureAtlas imagePath="kit.png">
  <SubTexture name="a0" x="2" y="2" width="16" height="12" rotated="true" frameX="-1" frameY="-2" frameWidth="20" frameHeight="20" pivotX="3" pivotY="4"/>
</TextureAtlas>
