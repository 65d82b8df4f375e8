(** Chapter 23: the velocity of a branch, and of the layers around it. *)
From Lemmaformer Require Export Ch23_Gelu Ch23_Head.

(** * A neuron *)

(** The slope of φ at a, as a sets off with the velocity b. *)
Definition slope_towards (act : Activation) (a b : R) : R :=
  match act with
  | ReLU => if Rlt_dec 0 a then 1 else if Rlt_dec a 0 then 0
            else if Rle_dec 0 b then 1 else 0
  | GELU => gelu_slope a
  | TanhGELU => tanh_gelu_slope a
  end.

Lemma slope_towards_le act a b : Rabs (slope_towards act a b) <= phi_slope act.
Proof.
  destruct act; cbn.
  - repeat destruct Rlt_dec; try destruct Rle_dec; abs.
  - destruct (gelu_is_gentle a) as (_ & _ & ?).
    lra.
  - destruct (tanh_gelu_is_gentle a) as (_ & _ & ?).
    lra.
Qed.

Lemma phi_slope_ge_0 act : 0 <= phi_slope act.
Proof. destruct act; cbn; lra. Qed.

Lemma off_the_kink act a b : ~ (act = ReLU /\ a = 0) ->
  derivable_pt_lim (activate act) a (slope_towards act a b).
Proof.
  intros off.
  destruct act; [|apply gelu_is_gentle | apply tanh_gelu_is_gentle].
  cbn.
  destruct (Rlt_dec 0 a); [|destruct (Rlt_dec a 0)].
  - apply (derivable_pt_lim_locally_ext (fun t => t) _ _ 0 (a + 1));
      [lra | intros; cbn; rewrite relu_on; lra | by_rules].
  - apply (derivable_pt_lim_locally_ext (fun _ => 0) _ _ (a - 1) 0);
      [lra | intros; cbn; rewrite relu_off; lra | by_rules].
  - destruct off.
    split; [reflexivity | lra].
Qed.

Lemma neuron_sets_off act f b : sets_off f b ->
  sets_off (fun t => activate act (f t)) (slope_towards act (f 0) b * b).
Proof.
  intros Df.
  destruct (classic (act = ReLU /\ f 0 = 0)) as [[-> kink] | off].
  2: now apply sets_off_chain, off_the_kink.
  (* On the kink, ReLU passes through the difference quotient. *)
  rewrite sets_off_limit in *.
  intros e He.
  destruct (Df e He) as (delta & positive & close).
  exists delta.
  split; [exact positive|].
  intros t Ht.
  apply Rle_lt_trans with (2 := close t Ht).
  cbn.
  rewrite kink.
  rewrite (relu_on 0), !Rminus_0_r by lra.
  replace (relu (f t) / t) with (relu (f t / t)).
  - replace (_ * b) with (relu b).
    + rewrite <- Rmult_1_l.
      apply relu_is_lipschitz.
    + unfold relu, Rmax.
      repeat destruct Rlt_dec; repeat destruct Rle_dec; lra.
  - pose proof (Rinv_0_lt_compat t (proj1 Ht)).
    unfold relu, Rmax, Rdiv.
    repeat destruct Rle_dec; nra.
Qed.

(** * A branch *)

Lemma frobenius_dot n d X Y :
  Sum n (fun j => dot d (X j) (Y j)) <= frobenius n d X * frobenius n d Y.
Proof.
  rewrite !frobenius_rows.
  eapply Rle_trans; [|apply dot_le].
  apply Sum_le.
  intros.
  apply dot_le.
Qed.

(** The mean value theorem, for a moving sequence. *)
Lemma sequence_mean_value n d (f f' : R -> sequence) c :
  (forall t j i, (j < n)%nat ->
     derivable_pt_lim (fun t => f t j i) t (f' t j i)) ->
  (forall t, 0 <= t <= 1 -> frobenius n d (f' t) <= c) ->
  frobenius_distance n d (f 1) (f 0) <= c.
Proof.
  intros Df slow.
  unfold frobenius_distance.
  set (U j i := f 1 j i - f 0 j i).
  destruct (MVT_cor2 (fun t => Sum n (fun j => dot d (U j) (f t j)))
              (fun t => Sum n (fun j => dot d (U j) (f' t j))) 0 1 Rlt_0_1)
    as (t & travel & inside).
  - intros t _.
    apply (derivative_Sum n (fun j t => dot d (U j) (f t j))).
    intros j Hj.
    apply (derivative_Sum d (fun i t => U j i * f t j i)).
    intros i _.
    now apply (derivable_pt_lim_scal (fun t => f t j i)), Df.
  - rewrite <- Sum_minus, (Sum_ext n _ (fun j => dot d (U j) (U j))) in travel
      by (intros; now rewrite <- dot_minus_r).
    rewrite <- frobenius_sqr in travel.
    pose proof (frobenius_dot n d U (f' t)).
    pose proof (frobenius_ge_0 n d (f' t)).
    specialize (slow t ltac:(lra)).
    clear Df.
    nra.
Qed.

Section Branch.
Variables (d n : nat).

Definition branch_velocity (F : Branch) (Z Z' : sequence) : sequence :=
  match F with
  | Heads H m sees Q K V O' => fun j => times (H * m) (weight O') (fun r =>
      head_velocity d m n sees (own m (r / m) Q) (own m (r / m) K)
        (own m (r / m) V) Z Z' j (r mod m)%nat)
  | Neurons W act first second => fun j => times W (weight second) (fun r =>
      let b := times d (weight first) (Z' j) r in
      slope_towards act (affine d first (Z j) r) b * b)
  end.

Lemma heads_derivative H m sees Q K V O' (Z : R -> sequence) Z' t j i :
  let F := Heads H m sees Q K V O' in
  well_formed n F -> (j < n)%nat ->
  (forall l i, derivable_pt_lim (fun t => Z t l i) t (Z' l i)) ->
  derivable_pt_lim (fun t => branch d n F (Z t) j i) t
    (branch_velocity F (Z t) Z' j i).
Proof.
  intros F [_ mask] Hj DZ.
  apply (derivative_affine (H * m) O'
           (fun t => stacked_heads d m n sees Q K V (Z t) j)).
  intros r _.
  now apply (head_derivative d m n sees (own m (r / m) Q)
                           (own m (r / m) K) (own m (r / m) V)).
Qed.

Lemma branch_sets_off F (Z : R -> sequence) Z' j i :
  well_formed n F -> (j < n)%nat ->
  (forall l i, derivable_pt_lim (fun t => Z t l i) 0 (Z' l i)) ->
  sets_off (fun t => branch d n F (Z t) j i) (branch_velocity F (Z 0) Z' j i).
Proof.
  intros formed Hj DZ.
  destruct F as [|W act first second].
  - now apply sets_off_smoothly, heads_derivative.
  - apply (sets_off_affine W second
             (fun t r => activate act (affine d first (Z t j) r))).
    intros r _.
    apply (neuron_sets_off act (fun t => affine d first (Z t j) r)).
    now apply sets_off_smoothly, (derivative_affine d first (fun t => Z t j)).
Qed.

Lemma branch_slope_ge_0 L r F : 0 <= branch_slope d L r F.
Proof.
  destruct F; cbn; nonnegative.
  apply phi_slope_ge_0.
Qed.

Lemma branch_speed L r F Z Z' :
  well_formed n F -> (n <= L)%nat -> 0 <= r -> tokens_le d n Z r ->
  frobenius n d (branch_velocity F Z Z')
  <= branch_slope d L r F * frobenius n d Z'.
Proof.
  intros formed HL Hr short.
  destruct F as [H m sees Q K V O' | W act first second];
    cbn [branch_velocity branch_slope].
  - eapply Rle_trans; [apply frobenius_times, op_norm_bounds|].
    rewrite Rmult_assoc.
    apply Rmult_le_compat_l; [nonnegative|].
    (* The squared Frobenius norms of stacked heads add. *)
    replace (frobenius n (H * m) _) with (norm H (fun h => frobenius n m
      (head_velocity d m n sees (own m h Q) (own m h K) (own m h V) Z Z'))).
    + rewrite Rmult_comm.
      apply norm_le_scaled; [nonnegative|].
      intros h _.
      rewrite !Rabs_pos_eq, Rmult_comm
        by auto using frobenius_ge_0, head_slope_ge_0.
      apply head_speed; trivial.
      apply formed.
    + unfold norm, dot at 1.
      erewrite Sum_ext by (intros; apply frobenius_sqr).
      unfold frobenius.
      f_equal.
      rewrite Sum_swap.
      apply Sum_ext.
      intros j _.
      unfold dot.
      rewrite Sum_rows.
      apply Sum_ext.
      intros h _.
      apply Sum_ext.
      intros a Ha.
      now destruct (quotient_and_rest h m a Ha) as [-> ->].
  - pose proof (phi_slope_ge_0 act) as Hs.
    apply frobenius_le_scaled; [nonnegative|].
    intros j _.
    eapply Rle_trans.
    + apply op_norm_stretch.
      eapply Rle_trans.
      * apply (norm_le_scaled W _ _ (times d (weight first) (Z' j)) Hs).
        intros k _.
        rewrite Rabs_mult.
        apply Rmult_le_compat_r; [apply Rabs_pos | apply slope_towards_le].
      * apply Rmult_le_compat_l; [exact Hs | apply op_norm_bounds].
    + right.
      ring.
Qed.

Lemma affine_distance k e A z z' c : distance e z z' <= c ->
  distance k (affine e A z) (affine e A z') <= op_norm k e (weight A) * c.
Proof.
  intros close.
  eapply Rle_trans; [|apply op_norm_stretch, close].
  right.
  apply norm_ext.
  intros.
  unfold affine, times.
  rewrite dot_minus_r.
  ring.
Qed.

Lemma branch_lipschitz L r F Z Z' :
  well_formed n F -> (n <= L)%nat -> 0 <= r ->
  tokens_le d n Z r -> tokens_le d n Z' r ->
  stretch_le d n (branch d n F) Z Z' (branch_slope d L r F).
Proof.
  intros formed HL Hr short short'.
  unfold stretch_le.
  destruct F as [H m sees Q K V O' | W act first second].
  - set (F := Heads _ _ _ _ _ _ _) in *.
    set (D l i := Z l i - Z' l i).
    set (path t l i := Z' l i + t * D l i).
    replace (branch d n F Z') with (branch d n F (path 0))
      by (f_equal; apply line_starts).
    replace (branch d n F Z) with (branch d n F (path 1))
      by (f_equal; extensionality l; extensionality i; unfold path, D; ring).
    apply (sequence_mean_value n d (fun t => branch d n F (path t))
             (fun t => branch_velocity F (path t) D)).
    + intros t j i Hj.
      apply heads_derivative; trivial.
      intros.
      apply derivative_line.
    + (* The segment stays within the radius. *)
      intros t Ht.
      apply branch_speed; trivial.
      intros l Hl.
      replace r with (t * r + (1 - t) * r) by ring.
      apply (norm_split d (fun i => t * Z l i) (fun i => (1 - t) * Z' l i));
        [intros; unfold path, D; ring | |];
        rewrite norm_scal, Rabs_pos_eq by lra; apply Rmult_le_compat_l;
        auto; lra.
  - pose proof (phi_slope_ge_0 act) as Hs.
    apply frobenius_le_scaled; [apply branch_slope_ge_0|].
    intros j _.
    eapply Rle_trans.
    + apply (affine_distance d W second).
      eapply Rle_trans.
      * apply (distance_entrywise W _ _ _ _ Hs (activate_lipschitz act)).
      * apply Rmult_le_compat_l; [exact Hs | apply affine_distance, Rle_refl].
    + right.
      cbn [branch_slope].
      unfold distance.
      ring.
Qed.

Lemma branch_short F Z : well_formed n F -> tokens_le d n Z (sqrt (INR d)) ->
  tokens_le d n (branch d n F Z) (branch_growth d F).
Proof.
  intros formed short j Hj.
  destruct F
    as [H m sees Q K V O' | W act first second]; apply map_reach_bounds.
  - (* A head's output is an average of values. *)
    rewrite norm_groups, frobenius_rows.
    apply norm_mono.
    intros h _.
    split; [apply norm_ge_0|].
    erewrite norm_ext by (intros; now apply stacked_head_entry).
    apply by_values_short; [apply formed | exact Hj|].
    intros l Hl.
    now apply (map_reach_bounds m d (own m h V)), short.
  - eapply Rle_trans; [|apply map_reach_bounds, (short j Hj)].
    rewrite <- Rmult_1_l.
    apply norm_le_scaled; [lra|].
    intros k _.
    rewrite Rmult_1_l.
    apply activate_shorter.
Qed.
End Branch.

(** * Folding *)

Lemma affine_folded d eps N A x :
  affine d A (layer_norm d eps N x) =
  affine d (fold_map d N A) (normalize d eps x).
Proof.
  extensionality r.
  unfold affine, layer_norm.
  cbn [fold_map weight bias].
  unfold affine.
  rewrite dot_plus_r, Rplus_assoc.
  f_equal.
  apply Sum_ext.
  intros.
  ring.
Qed.

Lemma branch_folded d n eps N F X :
  branch d n F (norm_layer d eps N X) =
  branch d n (fold_branch d N F) (normalized d eps X).
Proof.
  assert (parts : forall m h A, head_part d m h A (norm_layer d eps N X) =
    head_part d m h (fold_map d N A) (normalized d eps X)).
  { intros.
    extensionality j.
    unfold head_part, norm_layer.
    now rewrite affine_folded. }
  extensionality j.
  destruct F; cbn [branch fold_branch].
  - unfold mhsa, stacked_heads.
    f_equal.
    extensionality r.
    now rewrite !parts.
  - unfold ffn, norm_layer.
    now rewrite affine_folded.
Qed.

Lemma folded_well_formed d n N F :
  well_formed n F -> well_formed n (fold_branch d N F).
Proof. now destruct F. Qed.

(** * LayerNorm, and the residual connection *)

Section Layers.
Variables (d n : nat) (eps : R).
Hypothesis Hd : (1 <= d)%nat.
Hypothesis Heps : 0 < eps.

Lemma kappa_of_pos x : 0 < kappa_of d eps x.
Proof.
  apply Rinv_0_lt_compat.
  pose proof (deviation_ge d eps Hd Heps x).
  unfold deviation in *.
  lra.
Qed.

Lemma top_gain_bounds N i : (i < d)%nat -> Rabs (gains N i) <= top_gain d N.
Proof. apply (Max_term d (fun i => Rabs (gains N i))). Qed.

Lemma normalized_short X : tokens_le d n (normalized d eps X) (sqrt (INR d)).
Proof.
  intros j _.
  now apply normalize_short.
Qed.

Lemma norm_layer_short N X :
  tokens_le d n (norm_layer d eps N X) (norm_reach d N).
Proof.
  intros j _.
  unfold norm_reach.
  rewrite Rmult_comm.
  apply layer_norm_short; auto using top_gain_bounds.
Qed.

Lemma norm_layer_lipschitz N X X' :
  stretch_le d n (norm_layer d eps N) X X' (top_gain d N * / sqrt eps).
Proof.
  apply frobenius_le_scaled.
  - apply Rmult_le_pos; [apply Max_ge_0 | apply inverse_root_ge_0].
  - intros j _.
    apply layer_norm_lipschitz; auto using top_gain_bounds.
Qed.

(** A LayerNorm after f multiplies the slope by at most max |γ_i| κ(f(X)). *)
Lemma slope_then_norm N f X c : slope_le d n f X c ->
  slope_le d n (fun X => norm_layer d eps N (f X)) X
    (top_gain d N * kappa_at d n eps (f X) * c).
Proof.
  intros slope V.
  destruct (slope V) as (Y' & moves & slow).
  assert (factor : 0 <= top_gain d N * kappa_at d n eps (f X))
    by (unfold top_gain, kappa_at; nonnegative).
  exists (fun j i => gains N i * normalize_velocity d eps (f X j) (Y' j) i).
  split.
  - intros j i Hj Hi.
    rewrite <- Rplus_0_r.
    apply sets_off_plus; [apply sets_off_scal | apply sets_off_const].
    eapply sets_off_is.
    + apply (normalize_sets_off d eps
               (fun t => f (fun l k => X l k + t * V l k) j) (Y' j)); auto.
    + cbn beta.
      now rewrite line_starts.
  - rewrite Rmult_assoc.
    apply Rle_trans with (2 := Rmult_le_compat_l _ _ _ factor slow).
    apply frobenius_le_scaled; [exact factor|].
    intros j Hj.
    eapply Rle_trans; [apply (gains_stretch d Hd N _ (top_gain_bounds N))|].
    rewrite Rmult_assoc.
    apply Rmult_le_compat_l; [apply Max_ge_0|].
    eapply Rle_trans; [now apply normalize_speed|].
    apply Rmult_le_compat_r; [apply norm_ge_0|].
    now apply (Max_term n (fun j => kappa_of d eps (f X j))).
Qed.

Lemma residual_slope (f : sequence -> sequence) X G : slope_le d n f X G ->
  slope_le d n (fun X j i => X j i + f X j i) X (1 + G).
Proof.
  intros slope V.
  destruct (slope V) as (V' & moves & slow).
  exists (fun j i => V j i + V' j i).
  split.
  - intros j i Hj Hi.
    apply sets_off_plus; [|now apply moves].
    apply sets_off_smoothly, derivative_line.
  - rewrite Rmult_plus_distr_r, Rmult_1_l.
    now apply (frobenius_split n d V V'); [| apply Rle_refl |].
Qed.

Lemma residual_stretch (f : sequence -> sequence) X X' G :
  stretch_le d n f X X' G ->
  stretch_le d n (fun X j i => X j i + f X j i) X X' (1 + G).
Proof.
  intros stretch.
  unfold stretch_le.
  rewrite Rmult_plus_distr_r, Rmult_1_l.
  eapply frobenius_split; [|apply Rle_refl | exact stretch].
  intros.
  cbn beta.
  ring.
Qed.

Lemma stretch_compose f g X X' a b : 0 <= b ->
  stretch_le d n f X X' a -> stretch_le d n g (f X) (f X') b ->
  stretch_le d n (fun X => g (f X)) X X' (b * a).
Proof.
  intros Hb first second.
  apply Rle_trans with (1 := second).
  rewrite Rmult_assoc.
  now apply Rmult_le_compat_l.
Qed.

(** * Any bound G on the branch gives one on the layer *)

(** When token l of Z moves with the velocity κ_l w_l, the branch moves at most
    G times as fast as w. *)
Definition branch_gain_le F Z (kappa : nat -> R) (G : R) : Prop :=
  forall w,
    frobenius n d (branch_velocity d n F Z (fun l i => kappa l * w l i))
    <= G * frobenius n d w.

Lemma pre_ln_slope N F X G : well_formed n F -> 0 <= G ->
  branch_gain_le (fold_branch d N F) (normalized d eps X)
    (fun l => kappa_of d eps (X l)) G ->
  slope_le d n (pre_ln d n eps N F) X (1 + G).
Proof.
  intros formed HG gain.
  apply (residual_slope (fun X => branch d n F (norm_layer d eps N X))).
  intros V.
  set (kappa l := kappa_of d eps (X l)) in *.
  set (w l i := / kappa l * normalize_velocity d eps (X l) (V l) i).
  eexists.
  split; [|apply Rle_trans with (1 := gain w)].
  - intros j i Hj _.
    set (Z t := normalized d eps (fun l k => X l k + t * V l k)).
    replace (fun t => branch _ _ _ _ j i)
      with (fun t => branch d n (fold_branch d N F) (Z t) j i)
      by (extensionality t; now rewrite branch_folded).
    replace (normalized d eps X) with (Z 0)
      by (unfold Z; now rewrite line_starts).
    apply branch_sets_off; auto using folded_well_formed.
    intros l k.
    eapply derivative_is; [now apply normalize_derivative|].
    cbn beta.
    rewrite (f_equal (fun X => X l) (line_starts X V) :
               (fun k => X l k + 0 * V l k) = X l).
    unfold w.
    field.
    apply Rgt_not_eq, kappa_of_pos.
  - (* Each w_l is no longer than the velocity of x_l. *)
    apply (Rmult_le_compat_l _ _ _ HG).
    rewrite <- Rmult_1_l.
    apply frobenius_le_scaled; [lra|].
    intros l _.
    unfold w.
    assert (positive : 0 < kappa l) by apply kappa_of_pos.
    rewrite norm_scal, Rabs_pos_eq by now apply Rlt_le, Rinv_0_lt_compat.
    apply Rmult_le_reg_l with (1 := positive).
    rewrite <- Rmult_assoc, Rinv_r, !Rmult_1_l by lra.
    now apply normalize_speed.
Qed.

Lemma post_ln_slope N F X G : well_formed n F ->
  branch_gain_le F X (fun _ => 1) G ->
  slope_le d n (post_ln d n eps N F) X
    (top_gain d N * kappa_at d n eps (residual d n F X) * (1 + G)).
Proof.
  intros formed gain.
  apply (slope_then_norm N (residual d n F)), (residual_slope (branch d n F)).
  intros V.
  eexists.
  split; [|apply gain].
  intros j i Hj _.
  eapply sets_off_is.
  - apply (branch_sets_off d n F (fun t l k => X l k + t * V l k)
             (fun l k => 1 * V l k)); trivial.
    intros.
    rewrite Rmult_1_l.
    apply derivative_line.
  - cbn beta.
    now rewrite line_starts.
Qed.

Lemma gain_from_weights L r F Z kappa c :
  well_formed n F -> (n <= L)%nat -> 0 <= r -> tokens_le d n Z r ->
  0 <= c -> (forall l, (l < n)%nat -> 0 <= kappa l <= c) ->
  branch_gain_le F Z kappa (branch_slope d L r F * c).
Proof.
  intros formed HL Hr short Hc range w.
  eapply Rle_trans; [now apply (branch_speed d n L r)|].
  rewrite Rmult_assoc.
  apply Rmult_le_compat_l; [apply branch_slope_ge_0|].
  apply frobenius_le_scaled; [exact Hc|].
  intros l Hl%range.
  rewrite norm_scal, Rabs_pos_eq by easy.
  apply Rmult_le_compat_r; [apply norm_ge_0 | easy].
Qed.
End Layers.

(** * Layers for the examples *)

Definition sample_norm : LayerNorm R :=
  {| gains i := 2 - INR i;  shifts := INR |}.

Definition sample_heads : Branch :=
  Heads 2 2 earlier (sample_map 1) (sample_map 2) (sample_map 3) (sample_map 4).

Lemma sample_heads_formed n : well_formed n sample_heads.
Proof. split; [lia | apply earlier_sees_something]. Qed.
